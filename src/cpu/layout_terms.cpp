#include "cpu/layout_terms.h"

namespace vasc {

const Matrix& LayoutTerms::evaluate(const Matrix& means, const TrainingSet& set,
                                    const Minibatch& batch, Loss& loss) {
    gradient_.zeros(means.n_cols, means.n_rows);
    if (batch.neighbour_weight > 0) loss[kNeighbour] += add_neighbour_term(means, batch);
    if (batch.anchor_weight > 0) loss[kAnchor] += add_anchor_term(means, set, batch);
    return gradient_;
}

// With K = 1 / (1 + squared distance), each cell adds
// log(the sum of K over the other cells) - attraction log(K to its partner).
double LayoutTerms::add_neighbour_term(const Matrix& means, const Minibatch& batch) {
    const size_t n = means.n_rows, dims = means.n_cols;
    const simd::Kernels& kernels = simd::kernels();
    const float weight = batch.neighbour_weight / static_cast<float>(n);
    affinity_.set_size(n, n);
    Vector share(n, arma::fill::none), push(dims, arma::fill::none);
    for (size_t i = 0; i < n; ++i) {
        share[i] = 1 / kernels.affinities(means.memptr(), n, dims, i, affinity_.colptr(i));
    }
    double loss = 0;
    for (size_t i = 0; i < n; ++i) {
        const size_t partner = i < n / 2 ? i + n / 2 : i - n / 2;
        const float close = affinity_.at(partner, i);
        loss -= std::log(share[i]) + batch.attraction * std::log(close);
        kernels.repel(means.memptr(), n, dims, i, affinity_.colptr(i), share.memptr(),
                      push.memptr());
        for (size_t d = 0; d < dims; ++d) {
            const float pull = batch.attraction * close * (means.at(i, d) - means.at(partner, d));
            gradient_.at(d, i) += weight * (4 * pull - 2 * push[d]);
        }
    }
    return weight * loss;
}

// Half the squared distance to the cell's anchor.
double LayoutTerms::add_anchor_term(const Matrix& means, const TrainingSet& set,
                                    const Minibatch& batch) {
    const float weight = batch.anchor_weight / static_cast<float>(means.n_rows);
    const Matrix gap = means.t() - set.anchors.cols(arma::conv_to<arma::uvec>::from(batch.cells));
    gradient_ += weight * gap;
    return weight * arma::accu(arma::square(gap)) / 2;
}

}  // namespace vasc
