#include "corrections/landmarks.h"

#include "core/parallel.h"
#include "linalg/product.h"

namespace vasc {

Landmarks landmarks_at(const Clusters& clusters) {
    constexpr float kWidth = 0.125F;  // of the clusters' own spread
    return {clusters.centres, kWidth * clusters.spread + 1e-6F};
}

Matrix blend(const Landmarks& landmarks, const Matrix& scores) {
    const Matrix rows = landmarks.places.t() / landmarks.width;
    Matrix weight = apply({2 * rows, -landmarks.width * arma::sum(arma::square(rows), 1)}, scores);
    parallel_each(weight.n_cols, 256, [&](size_t j) {
        Vector own(weight.colptr(j), weight.n_rows, false, true);
        own = arma::exp(own - own.max());
        own /= arma::accu(own);
    });
    return weight;
}

}  // namespace vasc
