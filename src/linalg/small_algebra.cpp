#include "linalg/small_algebra.h"

#include "linalg/product.h"

namespace vasc {
namespace {

void rotate_columns(arma::mat& x, size_t p, size_t q, double cosine, double sine) {
    double *left = x.colptr(p), *right = x.colptr(q);
    for (size_t i = 0; i < x.n_rows; ++i) {
        const double l = left[i], r = right[i];
        left[i] = cosine * l - sine * r;
        right[i] = sine * l + cosine * r;
    }
}

// One Jacobi rotation, which zeroes a(p, q). False if that is negligible already.
bool annihilate(arma::mat& a, arma::mat& vectors, size_t p, size_t q) {
    const double pp = a.at(p, p), qq = a.at(q, q), pq = a.at(p, q);
    if (!(std::abs(pq) > 1e-7 * (std::abs(pp) + std::abs(qq)))) return false;
    const double ratio = (qq - pp) / (2 * pq);
    const double tangent = std::copysign(1.0, ratio) / (std::abs(ratio) + std::hypot(1.0, ratio));
    const double cosine = 1 / std::sqrt(1 + tangent * tangent);
    rotate_columns(a, p, q, cosine, tangent * cosine);
    rotate_columns(vectors, p, q, cosine, tangent * cosine);
    a.at(p, p) = pp - tangent * pq;
    a.at(q, q) = qq + tangent * pq;
    a.at(p, q) = a.at(q, p) = 0;
    for (size_t i = 0; i < a.n_rows; ++i) {
        a.at(p, i) = a.at(i, p);
        a.at(q, i) = a.at(i, q);
    }
    return true;
}

}  // namespace

Eigen eigen_symmetric(arma::mat a) {
    constexpr int kMostSweeps = 30;
    arma::mat vectors(arma::size(a), arma::fill::eye);
    bool moved = true;
    for (int sweep = 0; moved && sweep < kMostSweeps; ++sweep) {
        moved = false;
        for (size_t q = 1; q < a.n_cols; ++q) {
            for (size_t p = 0; p < q; ++p) moved |= annihilate(a, vectors, p, q);
        }
    }
    const arma::vec values = a.diag();
    const arma::uvec order = arma::stable_sort_index(values, "descend");
    return {values(order), vectors.cols(order)};
}

// Gram-Schmidt on coefficients, with the rows' Gram matrix as the inner product.
arma::vec orthonormalise_rows(Matrix& x) {
    arma::mat gram = arma::conv_to<arma::mat>::from(times_t(x, x));
    // Covers the float error in the Gram matrix, so that no length comes out negative.
    gram.diag() += 1e-5 * gram.diag() + 1e-30;
    arma::mat mix(arma::size(gram), arma::fill::eye);
    arma::vec lengths(gram.n_cols);
    for (size_t j = 0; j < gram.n_cols; ++j) {
        for (size_t i = 0; i < j; ++i)
            mix.col(j) -= arma::dot(mix.col(i), gram.col(j)) * mix.col(i);
        const double left = arma::dot(mix.col(j), gram.col(j));
        lengths[j] = std::sqrt(std::max(left, 1e-5 * gram.at(j, j)));
        mix.col(j) /= lengths[j];
    }
    x = times(arma::conv_to<Matrix>::from(mix.t()), x);
    return lengths;
}

}  // namespace vasc
