#include "labels/vote.h"

#include "core/parallel.h"
#include "linalg/nearest.h"

namespace vasc {
namespace {

constexpr float kTiny = 1e-9F;
constexpr size_t kCellsPerSearch = 2048;

}  // namespace

Matrix latent_from_codes(const Model& model, const Matrix& points) {
    if (model.space.empty()) return points;
    const IndexMatrix near =
        find_nearest(encode(model, model.reference), points, model.novelty.n_neighbours).index;
    Matrix latent(model.atlas.latent.n_rows, points.n_cols, arma::fill::zeros);
    for (size_t j = 0; j < near.n_cols; ++j) {
        for (size_t i = 0; i < near.n_rows; ++i)
            latent.col(j) += model.atlas.latent.col(near(i, j));
    }
    return latent / static_cast<float>(near.n_rows);
}

Ballot::Ballot(Clusters states, Voters voters, const NoveltyOptions& options)
    : states_(std::move(states)),
      voters_(std::move(voters)),
      options_(options),
      home_(nearest_of(states_.centres, voters_.latent)),
      labelled_(states_.sizes.n_elem, arma::fill::zeros),
      usual_(voters_.n_labels, arma::fill::zeros),
      nearby_(find_nearest(states_.centres, states_.centres, states_.sizes.n_elem).index) {
    states_.spread += kTiny;
    if (!voters_.value.empty()) variance_ = arma::var(voters_.value, 1);
    for (const uint32_t state : home_) ++labelled_[state];
    Vector beside(voters_.n_labels, arma::fill::value(kTiny));
    for (size_t j = 0; j < home_.size(); ++j) {
        usual_[voters_.label[j]] += labelled_[home_[j]] - 1;
        beside[voters_.label[j]] += std::max(states_.sizes[home_[j]], labelled_[home_[j]]) - 1;
    }
    usual_ /= beside;
    counts_.zeros(voters_.n_labels);
    for (const uint32_t label : voters_.label) ++counts_[label];
}

// Labels may be sparse, and more so for some types. So the nearest states are taken, until they
// would hold some voters if they were labelled as densely as this label's cells.
bool Ballot::is_unlabelled(size_t state, size_t label) const {
    float expected = 0, found = 0;
    for (size_t i = 0; i < nearby_.n_rows; ++i) {
        expected += usual_[label] * states_.sizes[nearby_.at(i, state)];
        found += labelled_[nearby_.at(i, state)];
        if (expected >= static_cast<float>(options_.n_neighbours)) break;
    }
    // No more can be expected than the label has.
    return found < options_.least_labels * std::min(expected, counts_[label]);
}

void Ballot::tally(const uint32_t* voters, const float* squares, size_t k, size_t cell,
                   Votes& out) const {
    Vector weight(squares, k);
    weight = arma::normalise(arma::exp((weight.min() - weight) / states_.spread), 1);
    Vector shares(voters_.n_labels, arma::fill::zeros);
    for (size_t i = 0; i < k; ++i) shares[voters_.label[voters[i]]] += weight[i];
    out.winner[cell] = static_cast<uint32_t>(shares.index_max());
    out.share[cell] = std::min(shares.max(), 1.0F);
    if (!out.shares.empty()) out.shares.col(cell) = shares;
    if (voters_.value.empty()) return;
    Vector values(k);
    for (size_t i = 0; i < k; ++i) values[i] = voters_.value[voters[i]];
    out.value[cell] = arma::dot(weight, values);
    const float scatter = arma::dot(weight, arma::square(values - out.value[cell]));
    out.share[cell] = std::max(0.0F, 1 - scatter / (variance_ + kTiny));
}

Votes Ballot::vote(const Matrix& latent, const std::vector<Indices>& groups, const Matrix& misfit,
                   bool all_shares) const {
    const size_t n = latent.n_cols, last = latent.n_rows;
    Votes out{Indices(n), Vector(n), Vector(n), Indices(n),
              Matrix(all_shares ? voters_.n_labels : 0, n)};
    parallel_for(groups.size(), [&](size_t g) {
        // A state's weight becomes one more coordinate, so that a plain search finds the heaviest.
        const Vector worse = arma::log((misfit.col(g) + kTiny) / (misfit.col(g).min() + kTiny));
        const Vector height = arma::sqrt(options_.evidence * states_.spread * worse);
        const Matrix centres = arma::join_cols(states_.centres, height.t());
        Matrix points = arma::resize(voters_.latent, last + 1, home_.size());
        for (size_t j = 0; j < home_.size(); ++j) points.at(last, j) = height[home_[j]];
        parallel_ranges(groups[g].size(), kCellsPerSearch, [&](Range some) {
            const Indices cells(groups[g].data() + some.begin, groups[g].data() + some.end);
            const Matrix asked = arma::resize(columns_of(latent, cells), last + 1, cells.size());
            const Nearest near = find_nearest(points, asked, voters_.k);
            const Indices state = nearest_of(centres, asked);
            for (size_t j = 0; j < cells.size(); ++j) {
                tally(near.index.colptr(j), near.distance.colptr(j), near.index.n_rows, cells[j],
                      out);
                out.outside[cells[j]] = is_unlabelled(state[j], out.winner[cells[j]]) ? 1 : 0;
            }
        });
    });
    return out;
}

Vector confidence_of(const Votes& votes, const Vector& novelty) {
    return votes.share % arma::exp2(-arma::square(novelty / kNovel)) %
           (1 - arma::conv_to<Vector>::from(votes.outside));
}

}  // namespace vasc
