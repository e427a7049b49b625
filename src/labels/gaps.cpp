#include "labels/gaps.h"

#include "linalg/nearest.h"

namespace vasc {
namespace {

// These matter only where training cells are copies of each other, or all of one depth.
constexpr float kLeastGap = 1e-3F, kLeastSpread = 0.02F, kLeastSquares = 0.1F;
constexpr float kMadToDeviation = 1.4826F;

// Where the training cells would lie as new ones.
Matrix known_points(const Model& model) {
    if (model.reference.empty()) return model.atlas.latent;
    return weighed(model, deflated(model, model.reference));
}

Vector gaps_of(const Nearest& near) {
    return arma::log(arma::mean(arma::sqrt(near.distance), 0).t() + kLeastGap);
}

Vector beside_neighbours(const Model& model, const Nearest& near, const Vector& own) {
    Vector gaps = gaps_of(near);
    const float each = model.novelty.local_share / static_cast<float>(near.index.n_rows);
    for (size_t j = 0; j < gaps.n_elem; ++j) {
        for (size_t i = 0; i < near.index.n_rows; ++i) gaps[j] -= each * own[near.index.at(i, j)];
    }
    return gaps;
}

}  // namespace

UsualGaps usual_gaps(const Model& model, const Vector& molecules) {
    const Nearest near = find_nearest(known_points(model), model.novelty.n_neighbours);
    UsualGaps usual{gaps_of(near)};
    Vector gaps = beside_neighbours(model, near, usual.own);
    const Vector depth = arma::log(molecules), centred = depth - arma::mean(depth);
    usual.slope = arma::dot(centred, gaps) / (arma::dot(centred, centred) + kLeastSquares);
    gaps -= usual.slope * depth;
    if (!gaps.is_finite())
        throw std::runtime_error("The model is damaged: it has no finite scale.");
    usual.centre = arma::median(gaps);
    usual.spread =
        std::max(kMadToDeviation * arma::median(arma::abs(gaps - usual.centre)), kLeastSpread);
    return usual;
}

Vector score_gaps(const Model& model, const UsualGaps& usual, const Placed& cells,
                  double measured_share) {
    if (cells.latent.n_cols == 0) return {};
    const Nearest near = find_nearest(
        known_points(model), model.reference.empty() ? cells.latent : weighed(model, cells.scores),
        model.novelty.n_neighbours);
    const Vector depth = arma::log(size_of(cells.codes.sizes, kMolecules));
    // Scores from a share of the molecules are noisier, by one over its root. That makes gaps both
    // wider and less even.
    const auto noise = static_cast<float>(1 / std::sqrt(measured_share));
    const Vector gaps = beside_neighbours(model, near, usual.own) - usual.slope * depth;
    return (gaps - usual.centre - std::log(noise)) / (usual.spread * noise);
}

}  // namespace vasc
