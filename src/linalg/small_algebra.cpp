#include "linalg/small_algebra.h"

#include <stdexcept>

#include "linalg/product.h"

namespace vasc {
namespace {

// A symmetric matrix as q t q', with t tridiagonal. off[i] joins i and i + 1.
struct Tridiagonal {
    arma::vec diagonal, off;
    arma::mat q;
};

// Householder reflections clear one column at a time.
Tridiagonal tridiagonalise(arma::mat a) {
    const size_t n = a.n_cols;
    Tridiagonal out{arma::vec(n), arma::zeros(n), arma::eye(n, n)};
    for (size_t k = 0; k + 1 < n; ++k) {
        arma::vec v = a.col(k);
        v.head(k + 1).zeros();
        out.off[k] = -std::copysign(std::sqrt(arma::dot(v, v)), v[k + 1]);
        v[k + 1] -= out.off[k];
        const double square = arma::dot(v, v);
        if (!(square > 0)) continue;
        v *= std::sqrt(2 / square);
        arma::vec w(n, arma::fill::zeros), turned(n, arma::fill::zeros);
        for (size_t j = k + 1; j < n; ++j) {
            w += v[j] * a.col(j);
            turned += v[j] * out.q.col(j);
        }
        w -= arma::dot(w, v) / 2 * v;
        for (size_t j = k + 1; j < n; ++j) {
            a.col(j) -= v[j] * w + w[j] * v;
            out.q.col(j) -= v[j] * turned;
        }
    }
    out.diagonal = a.diag();
    return out;
}

void rotate_columns(arma::mat& x, size_t first, double cosine, double sine) {
    double *left = x.colptr(first), *right = x.colptr(first + 1);
    for (size_t i = 0; i < x.n_rows; ++i) {
        const double l = left[i], r = right[i];
        left[i] = cosine * l + sine * r;
        right[i] = cosine * r - sine * l;
    }
}

// One implicit QR step with Wilkinson's shift, on the block from `first` to `last`.
void chase_bulge(Tridiagonal& t, size_t first, size_t last) {
    arma::vec &d = t.diagonal, &e = t.off;
    const double half = (d[last - 1] - d[last]) / 2, tail = e[last - 1];
    const double shift =
        d[last] - tail * tail / (half + std::copysign(std::hypot(half, tail), half));
    double kept = d[first] - shift, bulge = e[first];
    for (size_t k = first; k < last; ++k) {
        const double length = std::sqrt(kept * kept + bulge * bulge);
        const double c = length > 0 ? kept / length : 1, s = length > 0 ? bulge / length : 0;
        if (k > first) e[k - 1] = length;
        const double moved = s * (s * (d[k + 1] - d[k]) + 2 * c * e[k]);
        kept = e[k] = c * s * (d[k + 1] - d[k]) + (c * c - s * s) * e[k];
        d[k] += moved;
        d[k + 1] -= moved;
        bulge = s * e[k + 1];
        e[k + 1] *= c;
        rotate_columns(t.q, k, c, s);
    }
}

}  // namespace

Eigen eigen_symmetric(const Matrix& a) {
    if (!a.is_finite()) throw std::overflow_error("A value has overflowed.");
    Tridiagonal t = tridiagonalise(arma::conv_to<arma::mat>::from(a));
    const double negligible = 1e-12 * arma::abs(a).max();
    const auto joined = [&](size_t i) { return std::abs(t.off[i]) > negligible; };
    for (size_t last = a.n_cols - 1; last > 0;) {
        size_t first = last;
        while (first > 0 && joined(first - 1)) --first;
        if (first == last) {
            t.off[--last] = 0;
        } else {
            chase_bulge(t, first, last);
        }
    }
    const arma::uvec order = arma::stable_sort_index(t.diagonal, "descend");
    return {arma::conv_to<Vector>::from(t.diagonal(order)),
            arma::conv_to<Matrix>::from(t.q.cols(order))};
}

Matrix solve_positive(const Matrix& a, const Matrix& b) {
    const Eigen eigen = eigen_symmetric(a);
    Matrix turned = times(Matrix(eigen.vectors.t()), b);
    turned.each_col() /= arma::clamp(eigen.values, 1e-7F * eigen.values[0] + 1e-30F, INFINITY);
    return times(eigen.vectors, turned);
}

// Gram-Schmidt on coefficients, with the rows' Gram matrix as the inner product.
arma::vec orthonormalise_rows(Matrix& x) {
    const arma::mat plain = arma::conv_to<arma::mat>::from(times_t(x, x));
    arma::vec lengths(plain.n_cols);
    // The ridge covers the float error in the Gram matrix. Many dependent rows need a larger one.
    for (int power = 0;; ++power) {
        const double ridge = 1e-5 * std::pow(10, power);
        arma::mat gram = plain;
        gram.diag() += ridge * gram.diag() + 1e-30;
        arma::mat mix(arma::size(gram), arma::fill::eye);
        size_t j = 0;
        for (; j < gram.n_cols; ++j) {
            for (size_t i = 0; i < j; ++i)
                mix.col(j) -= arma::dot(mix.col(i), gram.col(j)) * mix.col(i);
            const double left = arma::dot(mix.col(j), gram.col(j));
            if (left < ridge * plain.at(j, j) / 2) break;
            lengths[j] = std::sqrt(std::max(left, 1e-5 * gram.at(j, j)));
            mix.col(j) /= lengths[j];
        }
        if (j < gram.n_cols) continue;
        x = times(arma::conv_to<Matrix>::from(mix.t()), x);
        return lengths;
    }
}

}  // namespace vasc
