// Expectation and maximisation. All variables move at once, each by its share of a step, so that
// neither their order nor that of their levels matters.
#include "corrections/mixture.h"

#include "corrections/evidence.h"
#include "linalg/clusters.h"
#include "linalg/small_algebra.h"

namespace vasc {
namespace {

constexpr float kTiny = 1e-6F;

Vector squared_lengths(const Matrix& x) { return arma::sum(arma::square(x), 0).t(); }

// The effect of one level of a batch variable, or of a unit of one covariate.
struct Effect {
    Vector common;
    Matrix own;  // components x clusters: the rest

    Matrix whole() const { return own.each_col() + common; }
};

struct Level : Effect {
    size_t number = 0;
    Indices cells;
    float share = 0;  // of its group's cells
    Vector logits;    // its proportions of the clusters, over those of all cells
};

// Levels of one variable that are linked, and so are merged with each other.
struct Group {
    size_t variable;
    std::vector<Level> levels;
};

class Mixture {
  public:
    Mixture(const Matrix& scores, const Design& design, const MixtureOptions& options)
        : scores_(scores),
          design_(design),
          options_(options),
          rate_(1.0F / static_cast<float>(design.batches.n_rows + !design.covariates.empty())),
          slopes_(design.covariates.n_rows, {arma::zeros<Vector>(scores.n_rows), {}}) {
        for (size_t v = 0; v < design.batches.n_rows; ++v) add_variable(v);
        const Matrix common = common_effects(), rest = scores - common;
        variance_ = arma::mean(squared_lengths(rest.each_col() - arma::mean(rest, 1))) + kTiny;
        effects_ = common;
        const Clusters start =
            find_clusters(times(metric(), rest), static_cast<size_t>(std::sqrt(scores.n_cols)));
        const size_t k = start.sizes.n_elem;
        shares_.zeros(k, scores.n_cols);
        for (size_t j = 0; j < scores.n_cols; ++j) shares_.at(start.home[j], j) = 1;
        for_each_level([&](Level& level) {
            level.own.zeros(scores.n_rows, k);
            level.logits.zeros(k);
        });
        for (Effect& slope : slopes_) slope.own.zeros(scores.n_rows, k);
    }

    void take_round() {
        assign_cells();
        const Matrix rest = scores_ - whole_effects();
        for (Group& group : groups_) fit_levels(group.levels, rest);
        if (!slopes_.empty()) fit_slopes(rest);
        effects_ = whole_effects();
    }

    bool has_effects() const { return !groups_.empty() || !slopes_.empty(); }

    Merged result() const {
        Merged out{{gate_, {}, {}}, links_};
        for (const Group& group : groups_) {
            for (const Level& level : group.levels) {
                // James and Stein's shrinkage, so that chance alone moves nothing.
                const float kept = 1 - 1 / (1 + excess(level) * level.cells.size());
                out.experts.batches.push_back({group.variable, level.number,
                                               level.logits - times(gate_.weight, level.common),
                                               -(level.own.each_col() + kept * level.common)});
            }
        }
        for (const Effect& slope : slopes_) {
            out.experts.gate.weight.insert_cols(out.experts.gate.weight.n_cols,
                                                -times(gate_.weight, slope.common));
            out.experts.slopes.emplace_back(-slope.whole());
        }
        return out;
    }

  private:
    void add_variable(size_t variable) {
        std::vector<Indices> cells(design_.batches.row(variable).max() + 1);
        Batches batches;
        std::vector<Indices> labels;
        for (size_t b = 0; b < cells.size(); ++b) {
            cells[b] = design_.cells_of(variable, b);
            batches.push_back(columns_of(scores_, cells[b]));
            if (!design_.labels.empty()) labels.push_back(elements_of(design_.labels, cells[b]));
        }
        const Indices& first = links_.emplace_back(link_batches(batches, labels, options_));
        for (size_t head = 0; head < first.size(); ++head) {
            Group group{variable, {}};
            Batches linked;
            float n_cells = 0;
            for (size_t b = head; b < first.size(); ++b) {
                if (first[b] != head) continue;
                group.levels.push_back({{}, b, cells[b], 0, {}});
                linked.push_back(std::move(batches[b]));
                n_cells += static_cast<float>(cells[b].size());
            }
            if (linked.size() < 2) continue;
            const Matrix shifts = least_shifts(linked, options_.rounds);
            for (size_t i = 0; i < linked.size(); ++i) {
                group.levels[i].common = rate_ * shifts.col(i);
                group.levels[i].share = static_cast<float>(linked[i].n_cols) / n_cells;
            }
            groups_.push_back(std::move(group));
        }
    }

    template <class Task>
    void for_each_level(const Task& task) {
        for (Group& group : groups_) std::for_each(group.levels.begin(), group.levels.end(), task);
    }

    Matrix common_effects() {
        Matrix out(arma::size(scores_), arma::fill::zeros);
        for_each_level([&](Level& level) { add_to_columns(level.common, level.cells, out); });
        for (size_t c = 0; c < slopes_.size(); ++c) {
            out += times(slopes_[c].common, Matrix(design_.covariates.row(c)));
        }
        return out;
    }

    Matrix whole_effects() {
        Matrix out(arma::size(scores_), arma::fill::zeros);
        for_each_level([&](Level& level) {
            add_to_columns(times(level.whole(), columns_of(shares_, level.cells)), level.cells,
                           out);
        });
        for (size_t c = 0; c < slopes_.size(); ++c) {
            out += scale_columns(times(slopes_[c].whole(), shares_), row_of(design_.covariates, c));
        }
        return out;
    }

    // Cells differ in how strongly they show an effect, so its directions count for less.
    Matrix metric() const {
        const Eigen eigen = eigen_symmetric(times_t(effects_, effects_) / effects_.n_cols);
        const Vector width =
            1 + options_.narrowing * effects_.n_rows / variance_ * arma::abs(eigen.values);
        return scale_columns(eigen.vectors, 1 / arma::sqrt(width)).t();
    }

    // A level's squared distance from the others, less that of chance, beside the cells' variance.
    float excess(const Level& level) const {
        const float gap = arma::dot(level.common, level.common) / std::pow(1 - level.share, 2.0F);
        const float chance = 1 / (static_cast<float>(level.cells.size()) * (1 - level.share));
        return std::max(0.0F, gap / variance_ - chance);
    }

    // From 0 to 1. An effect that is clear in all clusters together may also differ between them.
    float evidence(float excess) const {
        return excess * excess / (excess * excess + options_.clear_effect * options_.clear_effect);
    }

    void assign_cells() {
        const Matrix root = metric(), points = times(root, Matrix(scores_ - common_effects()));
        const Matrix centres =
            scale_columns(times_t(points, shares_), 1 / (arma::sum(shares_, 1) + kTiny));
        const Affine closeness{2 * centres.t(), -squared_lengths(centres)};
        Matrix logits = apply(closeness, points);
        const float width =
            options_.temperature * arma::mean(squared_lengths(points) - arma::max(logits, 0).t()) +
            kTiny * variance_;
        gate_ = {times(closeness.weight, root) / width, closeness.bias / width};
        logits /= width;
        if (!design_.labels.empty()) logits += columns_of(label_logits(), design_.labels);
        share_out(logits);
        for (size_t i = 0; i < options_.transport_steps; ++i) {
            for (Group& group : groups_) press(group.levels);
            share_out(logits);
        }
    }

    void share_out(Matrix logits) {
        for_each_level([&](Level& level) { add_to_columns(level.logits, level.cells, logits); });
        shares_ = softmax(std::move(logits));
    }

    // Clusters x labels: the log of each label's share in the cluster. It is learned, so labels
    // that do not follow the clusters have no say. The first label stands for none.
    Matrix label_logits() const {
        const Indices& labels = design_.labels;
        Matrix counts(shares_.n_rows, *std::max_element(labels.begin(), labels.end()) + 1,
                      arma::fill::zeros);
        for (size_t j = 0; j < labels.size(); ++j) counts.col(labels[j]) += shares_.col(j);
        counts.col(0).zeros();
        counts.each_row() += arma::sum(counts, 0) / (arma::accu(counts) + kTiny) + kTiny;
        counts = arma::log(arma::normalise(counts, 1, 1));
        counts.col(0).zeros();
        return counts;
    }

    // Clusters x levels: how many cells of each lie in each.
    Matrix count_cells(const std::vector<Level>& levels) const {
        Matrix counts(shares_.n_rows, levels.size());
        for (size_t b = 0; b < levels.size(); ++b) {
            counts.col(b) = arma::sum(columns_of(shares_, levels[b].cells), 1) + kTiny;
        }
        return counts;
    }

    // A step of Sinkhorn's for unbalanced transport. At a pressure of -1 a level has proportions of
    // its own, and above 0 it is drawn to the clusters in which it is rare.
    void press(std::vector<Level>& levels) const {
        const Matrix counts = count_cells(levels);
        const Vector sizes = arma::sum(counts, 1);
        for (size_t b = 0; b < levels.size(); ++b) {
            Level& level = levels[b];
            const float pressure =
                options_.strength * options_.pressure * evidence(excess(level)) - 1;
            const Vector lack = arma::log((level.share * sizes + 1) / (counts.col(b) + 1));
            level.logits += rate_ * (pressure * lack - level.logits) / std::max(1 + pressure, 1.0F);
        }
    }

    // In each cluster, a level's gap from the other levels' cells. Its common effect is their
    // mean. `rest` is the scores without any effects.
    void fit_levels(std::vector<Level>& levels, const Matrix& rest) const {
        const Matrix counts = count_cells(levels);
        const Vector sizes = arma::sum(counts, 1);
        std::vector<Matrix> sums;
        Matrix total(scores_.n_rows, sizes.n_elem, arma::fill::zeros);
        for (const Level& level : levels) {
            const Matrix shares = columns_of(shares_, level.cells);
            total += sums.emplace_back(
                times_t(columns_of(rest, level.cells) + times(level.own, shares), shares));
        }
        for (size_t b = 0; b < levels.size(); ++b) {
            Level& level = levels[b];
            const Vector others = arma::clamp(sizes - counts.col(b), 1e-3F, INFINITY);
            const Vector weight = counts.col(b) % others / (sizes + 1e-3F);
            Matrix gaps = scale_columns(sums[b], 1 / counts.col(b)) -
                          scale_columns(total - sums[b], 1 / others);
            const Vector step = times(gaps, weight) / (arma::accu(weight) + 1);
            gaps.each_col() -= step;
            level.common += rate_ * (1 - level.share) * step;
            const Vector trust = weight / (weight + 1 / (evidence(excess(level)) + kTiny));
            level.own +=
                rate_ * (scale_columns(gaps, trust % others / (sizes + 1e-3F)) - level.own);
        }
    }

    // Regression within clusters, so that types which differ in a covariate stay apart.
    void fit_slopes(const Matrix& rest) {
        const Matrix& values = design_.covariates;
        const size_t n = values.n_rows, k = shares_.n_rows;
        std::vector<Matrix> among(k), with_scores(k);
        Matrix all_among(n, n, arma::fill::eye), all_with(n, rest.n_rows, arma::fill::zeros);
        for (size_t i = 0; i < k; ++i) {
            const Vector weight = row_of(shares_, i);
            const Matrix centred =
                values.each_col() - Vector(times(values, weight) / (arma::accu(weight) + kTiny));
            const Matrix weighted = scale_columns(centred, weight);
            all_among += among[i] = times_t(weighted, centred);
            with_scores[i] = times_t(weighted, rest);
            for (size_t c = 0; c < n; ++c)
                with_scores[i] += among[i].col(c) * slopes_[c].own.col(i).t();
            all_with += with_scores[i];
        }
        const Matrix step = solve_positive(all_among, all_with);
        Vector ridge(n);
        for (size_t c = 0; c < n; ++c) {
            Vector& common = slopes_[c].common;
            common += rate_ * step.row(c).t();
            ridge[c] = 1 / (evidence(arma::dot(common, common) / variance_) + 1e-3F);
        }
        for (size_t i = 0; i < k; ++i) {
            const Matrix own = solve_positive(among[i] + arma::diagmat(ridge),
                                              with_scores[i] - times(among[i], step));
            for (size_t c = 0; c < n; ++c) {
                slopes_[c].own.col(i) += rate_ * (own.row(c).t() - slopes_[c].own.col(i));
            }
        }
    }

    const Matrix& scores_;
    const Design& design_;
    const MixtureOptions& options_;
    float rate_, variance_ = 0;
    std::vector<Indices> links_;
    std::vector<Group> groups_;
    std::vector<Effect> slopes_;
    Affine gate_;     // from the scores without their common effects to the clusters' logits
    Matrix shares_;   // clusters x cells
    Matrix effects_;  // components x cells
};

}  // namespace

Merged fit_mixture(const Matrix& scores, const Design& design, const MixtureOptions& options) {
    Mixture mixture(scores, design, options);
    for (size_t round = 0; round < options.rounds && mixture.has_effects(); ++round)
        mixture.take_round();
    return mixture.result();
}

Experts fit_new_batch(const Matrix& reference, const Matrix& cells, const MixtureOptions& options) {
    const size_t n = reference.n_cols + cells.n_cols;
    Design design{IndexMatrix(1, n, arma::fill::zeros), Matrix(0, n), {}};
    design.batches.tail_cols(cells.n_cols).ones();
    Experts experts = fit_mixture(arma::join_rows(reference, cells), design, options).experts;
    if (experts.batches.empty()) return experts;
    experts.batches[1].moves -= experts.batches[0].moves;
    experts.batches.erase(experts.batches.begin());
    return experts;
}

}  // namespace vasc
