#include "map/layout_terms.h"

namespace vasc {

const Matrix& LayoutTerms::evaluate(const Matrix& means, const TrainingSet& set,
                                    const Minibatch& batch, Loss& loss) {
    constexpr Scale kCoarse{1, 4}, kFine{36, 1};
    gradient_.zeros(means.n_cols, means.n_rows);
    loss[kNeighbour] += add_neighbour_term(means, kCoarse, batch.coarse_weight);
    loss[kNeighbour] += add_neighbour_term(means, kFine, batch.fine_weight);
    loss[kDistance] += add_distance_term(means, set.outline, batch.cells, batch.distance_weight);
    loss[kAnchor] += add_anchor_term(means, set.anchors, batch.cells, batch.anchor_weight);
    return gradient_;
}

double LayoutTerms::add_neighbour_term(const Matrix& means, Scale scale, float weight) {
    if (weight == 0) return 0;
    const size_t n = means.n_rows, dims = means.n_cols;
    const simd::Kernels& kernels = simd::kernels();
    weight /= static_cast<float>(n);
    affinity_.set_size(n, n);
    Vector share(n, arma::fill::none), push(dims, arma::fill::none);
    for (size_t i = 0; i < n; ++i) {
        share[i] = 1 / kernels.affinities(means.memptr(), n, dims, i, scale.sharpness,
                                          affinity_.colptr(i));
    }
    double loss = 0;
    for (size_t i = 0; i < n; ++i) {
        const size_t partner = i < n / 2 ? i + n / 2 : i - n / 2;
        const float close = affinity_.at(partner, i);
        loss -= std::log(share[i]) + scale.attraction * std::log(close);
        kernels.repel(means.memptr(), n, dims, i, affinity_.colptr(i), share.memptr(),
                      push.memptr());
        for (size_t d = 0; d < dims; ++d) {
            const float pull = scale.attraction * close * (means.at(i, d) - means.at(partner, d));
            gradient_.at(d, i) += weight * scale.sharpness * (4 * pull - 2 * push[d]);
        }
    }
    return weight * loss;
}

// Each cell is paired with the next in the minibatch, which is a random one.
double LayoutTerms::add_distance_term(const Matrix& means, const Matrix& outline,
                                      const Indices& cells, float weight) {
    if (weight == 0) return 0;
    constexpr float kSoftening = 1e-4F;  // keeps the root differentiable at zero
    const size_t n = means.n_rows;
    weight /= static_cast<float>(n);
    double loss = 0;
    for (size_t i = 0, j = n - 1; i < n; j = i++) {
        float wanted = 0, drawn = kSoftening;
        for (size_t d = 0; d < outline.n_rows; ++d) {
            const float gap = outline.at(d, cells[i]) - outline.at(d, cells[j]);
            wanted += gap * gap;
        }
        for (size_t d = 0; d < means.n_cols; ++d) {
            const float gap = means.at(i, d) - means.at(j, d);
            drawn += gap * gap;
        }
        const float length = std::sqrt(drawn), error = length - std::sqrt(wanted);
        loss += error * error / 2;
        for (size_t d = 0; d < means.n_cols; ++d) {
            const float force = weight * error / length * (means.at(i, d) - means.at(j, d));
            gradient_.at(d, i) += force;
            gradient_.at(d, j) -= force;
        }
    }
    return weight * loss;
}

double LayoutTerms::add_anchor_term(const Matrix& means, const Matrix& anchors,
                                    const Indices& cells, float weight) {
    if (weight == 0) return 0;
    weight /= static_cast<float>(means.n_rows);
    const Matrix gap = means.t() - anchors.cols(arma::conv_to<arma::uvec>::from(cells));
    gradient_ += weight * gap;
    return weight * arma::accu(arma::square(gap)) / 2;
}

}  // namespace vasc
