// Expectation and maximisation, with the variables fitted in turn (backfitting).
#include "corrections/mixture.h"

#include "corrections/evidence.h"
#include "linalg/clusters.h"
#include "linalg/small_algebra.h"

namespace vasc {
namespace {

constexpr float kTiny = 1e-6F;

Vector squared_lengths(const Matrix& x) { return arma::sum(arma::square(x), 0).t(); }

// A regressor: one level of a batch variable, which is 1 in its cells, or one covariate.
struct Term {
    size_t variable, level;
    Indices cells;
    Vector values;
    float mean;     // of the regressor, over its group's cells
    Vector common;  // its effect in all clusters
    Matrix own;     // components x clusters: the rest of its effect
    Vector logits;  // a level's proportions of the clusters, over those of all cells
};

// Levels of one variable that are linked, and so are merged with each other; or one covariate.
using Group = std::vector<Term>;

class Mixture {
  public:
    Mixture(const Matrix& scores, const Design& design, const MixtureOptions& options)
        : scores_(scores), design_(design), options_(options), links_(design.batches.n_rows) {
        const size_t d = scores.n_rows, n = scores.n_cols;
        for (const size_t v : design.variables_in_order()) add_levels(v);
        for (const size_t c : design.covariates_in_order()) {
            groups_.push_back({{c,
                                0,
                                first_indices(n),
                                row_of(design.covariates, c),
                                0,
                                arma::zeros<Vector>(d),
                                {},
                                {}}});
        }
        effects_ = effects(false);
        const Matrix rest = scores - effects_;
        variance_ = arma::mean(squared_lengths(rest.each_col() - arma::mean(rest, 1))) + kTiny;
        const Clusters start = find_clusters(times(metric(), rest), std::lround(std::sqrt(n)));
        shares_.zeros(start.sizes.n_elem, n);
        for (size_t j = 0; j < n; ++j) shares_.at(start.home[j], j) = 1;
        for_each_term([&](Term& term) {
            term.own.zeros(d, shares_.n_rows);
            term.logits.zeros(shares_.n_rows);
        });
    }

    Merged fit() {
        for (size_t round = 0; round < options_.rounds && !groups_.empty(); ++round) {
            assign_cells();
            Matrix rest = scores_ - effects(true);
            for (Group& group : groups_) regress(group, rest);
            effects_ = scores_ - rest;
        }
        Experts out{gate_, {}, std::vector<Matrix>(design_.covariates.n_rows)};
        out.gate.weight.resize(gate_.bias.n_elem, scores_.n_rows + out.slopes.size());
        for (const Group& group : groups_) {
            for (const Term& term : group) {
                // James and Stein's shrinkage, so that chance alone moves nothing.
                const float kept = 1 - 1 / (1 + excess(term) * term.cells.size());
                const Matrix moves = -(term.own.each_col() + kept * term.common);
                const Vector logits = term.logits - times(gate_.weight, term.common);
                if (group.size() > 1) {
                    out.batches.push_back({term.variable, term.level, logits, moves});
                } else {
                    out.gate.weight.col(scores_.n_rows + term.variable) = logits;
                    out.slopes[term.variable] = moves;
                }
            }
        }
        return {out, links_};
    }

  private:
    void add_levels(size_t variable) {
        const Matrix rest = scores_ - effects(false);
        std::vector<Batch> batches(design_.batches.row(variable).max() + 1);
        for (size_t b = 0; b < batches.size(); ++b) {
            const Indices cells = design_.cells_of(variable, b);
            batches[b] = {b, cells, columns_of(rest, cells)};
        }
        const Indices& first = links_[variable] = link_batches(batches, design_.labels, options_);
        std::vector<std::vector<Batch>> sets(batches.size());
        for (Batch& batch : batches) sets[first[batch.level]].push_back(std::move(batch));
        for (const std::vector<Batch>& linked : sets) {
            if (linked.size() < 2) continue;
            const Vector share = shares_of(linked);
            const Matrix shifts = least_shifts(linked, options_.rounds);
            Group& group = groups_.emplace_back();
            for (size_t i = 0; i < linked.size(); ++i) {
                const Indices& cells = linked[i].cells;
                group.push_back({variable,
                                 linked[i].level,
                                 cells,
                                 arma::ones<Vector>(cells.size()),
                                 share[i],
                                 shifts.col(i),
                                 {},
                                 {}});
            }
        }
    }

    template <class Task>
    void for_each_term(const Task& task) {
        for (Group& group : groups_) std::for_each(group.begin(), group.end(), task);
    }

    // Components x cells: the common effects, with or without the clusters' own.
    Matrix effects(bool with_own) {
        Matrix out(arma::size(scores_), arma::fill::zeros);
        for_each_term([&](const Term& term) {
            Matrix each = with_own ? times(term.own, columns_of(shares_, term.cells))
                                   : arma::zeros<Matrix>(out.n_rows, term.cells.size());
            each.each_col() += term.common;
            add_to_columns(scale_columns(std::move(each), term.values), term.cells, out);
        });
        return out;
    }

    // Cells differ in how strongly they show an effect, so its directions count for less.
    Matrix metric() const {
        const Eigen eigen = eigen_symmetric(times_t(effects_, effects_) / effects_.n_cols);
        const float scale = options_.narrowing * static_cast<float>(effects_.n_rows) / variance_;
        return scale_columns(eigen.vectors, 1 / arma::sqrt(1 + scale * arma::abs(eigen.values)))
            .t();
    }

    // The square of a common effect beside the cells' variance, less what chance would give.
    float excess(const Term& term) const {
        const float others = 1 - term.mean, chance = 1 / (term.cells.size() * others);
        const float square = arma::dot(term.common, term.common) / (others * others);
        return std::max(0.0F, square / variance_ - chance);
    }

    // From 0 to 1. An effect that is clear in all clusters together may also differ between them.
    float evidence(const Term& term) const {
        const float ratio = excess(term) / options_.clear_effect;
        return ratio * ratio / (1 + ratio * ratio);
    }

    // By direction from the cells' mean, since a batch may show all types' differences more weakly.
    void assign_cells() {
        const Matrix root = metric();
        Matrix points = times(root, Matrix(scores_ - effects(false)));
        const Vector middle = arma::mean(points, 1), sizes = arma::sum(shares_, 1) + kTiny;
        points.each_col() -= middle;
        const Matrix centres = scale_columns(times_t(points, shares_), 1 / sizes);
        const Vector squares = squared_lengths(centres);
        const float spread = arma::accu(arma::square(points)) - arma::dot(squares, sizes);
        const float width = options_.temperature * (std::abs(spread) + variance_);
        const Matrix axes =
            unit_columns(centres).t() * 2 * arma::dot(arma::sqrt(squares), sizes) / width;
        gate_ = {times(axes, root), -times(axes, middle)};
        Matrix logits = times(axes, points);
        if (!design_.labels.empty()) logits += columns_of(label_logits(), design_.labels);
        for (size_t step = 0; step <= options_.transport_steps; ++step) {
            for (Group& group : groups_) {
                if (step > 0 && group.size() > 1) press(group);
            }
            Matrix all = logits;
            for_each_term([&](const Term& term) { add_to_columns(term.logits, term.cells, all); });
            shares_ = softmax(std::move(all));
        }
    }

    // Clusters x labels: the log of each label's share in the cluster. It is learned, so labels
    // that do not follow the clusters have no say.
    Matrix label_logits() const {
        Matrix counts = sum_by_label(shares_, design_.labels);
        counts.each_row() += arma::sum(counts, 0) / (arma::accu(counts) + kTiny) + kTiny;
        counts = arma::log(arma::normalise(counts, 1, 1));
        counts.col(0).zeros();
        return counts;
    }

    // A step of Sinkhorn's for unbalanced transport. Without evidence a level has proportions of
    // its own. With it, it is drawn to the clusters in which it is rare: by a bounded force, so
    // that far types never meet, and the harder the more of its cells already lie among the others.
    void press(Group& levels) const {
        Matrix counts(shares_.n_rows, levels.size());
        for (size_t b = 0; b < levels.size(); ++b) {
            counts.col(b) = arma::sum(columns_of(shares_, levels[b].cells), 1);
        }
        const Vector sizes = arma::sum(counts, 1);
        for (size_t b = 0; b < levels.size(); ++b) {
            Term& level = levels[b];
            const Vector seen = counts.col(b) + 1, expected = level.mean * sizes + 1;
            const float overlap = arma::accu(
                arma::min(arma::normalise(seen, 1), arma::normalise(sizes - counts.col(b) + 1, 1)));
            const float believed = evidence(level);
            const float pressure =
                std::sqrt(options_.strength) * options_.pressure * believed * overlap;
            const Vector wanted = pressure * (expected - seen) / (expected + seen) +
                                  (1 - believed) * arma::log(seen / expected);
            level.logits += (wanted - level.logits) / (1 + options_.damping * pressure);
        }
    }

    // Within each cluster, so that types which differ in a regressor stay apart. The common effect
    // is the clusters' weighted mean. `rest` is the scores without any effects, and is kept so.
    void regress(Group& group, Matrix& rest) const {
        struct Sums {
            Matrix weighted, products;
            Vector values, squares;
        };
        std::vector<Sums> sums;
        Matrix centres(rest.n_rows, shares_.n_rows, arma::fill::zeros);
        Vector sizes(shares_.n_rows, arma::fill::value(kTiny));
        for (const Term& term : group) {
            const Matrix shares = columns_of(shares_, term.cells);
            const Matrix weighted = scale_columns(shares, term.values);
            const Matrix left = columns_of(rest, term.cells) + times(term.own, weighted);
            sums.push_back({weighted, times_t(left, weighted), arma::sum(weighted, 1),
                            times(weighted, term.values)});
            centres += group.size() > 1 ? sums.back().products : times_t(left, shares);
            sizes += arma::sum(shares, 1);
        }
        centres = scale_columns(centres, 1 / sizes);
        for (size_t t = 0; t < group.size(); ++t) {
            Term& term = group[t];
            const Vector weight = arma::abs(sums[t].squares - arma::square(sums[t].values) / sizes);
            Matrix slopes = sums[t].products - scale_columns(centres, sums[t].values);
            const Vector step = arma::sum(slopes, 1) / (arma::accu(weight) + 1);
            term.common += (1 - term.mean) * step;
            slopes -= times_t(step, weight);
            const float believed = evidence(term);
            const Vector shrunk =
                believed * weight / (believed * weight + 1) / (sums[t].squares + kTiny);
            const Matrix own = scale_columns(slopes, shrunk), change = term.own - own;
            term.own = own;
            add_to_columns(times(change.each_col() - (1 - term.mean) * step, sums[t].weighted),
                           term.cells, rest);
        }
    }

    const Matrix& scores_;
    const Design& design_;
    const MixtureOptions& options_;
    float variance_ = 0;
    std::vector<Indices> links_;
    std::vector<Group> groups_;
    Affine gate_;     // from the scores without their common effects to the clusters' logits
    Matrix shares_;   // clusters x cells
    Matrix effects_;  // components x cells
};

}  // namespace

Merged fit_mixture(const Matrix& scores, const Design& design, const MixtureOptions& options) {
    return Mixture(scores, design, options).fit();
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
