// Float products on Armadillo matrices, through the vector kernels.
#pragma once

#include "core/sparse.h"

namespace vasc {

// Consecutive columns of a matrix, not owned.
template <class Value>
struct Block {
    Value* data;
    size_t n_rows, n_cols;
};

inline Block<const float> read(const Matrix& x, Range r) {
    return {x.colptr(r.begin), x.n_rows, r.size()};
}
inline Block<const float> read(const Matrix& x) { return read(x, {0, x.n_cols}); }
inline Block<float> write(Matrix& x, Range r) { return {x.colptr(r.begin), x.n_rows, r.size()}; }
inline Block<float> write(Matrix& x) { return write(x, {0, x.n_cols}); }

// Describes c = a b, for run(). The caller may first set a bias, a mask and so on.
inline simd::Product product(Block<const float> a, Block<const float> b, Block<float> c) {
    return {a.n_rows, b.n_cols, a.n_cols, a.data, a.n_rows, b.data, 1, b.n_rows, c.data, c.n_rows};
}

// Describes c = a b'.
inline simd::Product product_t(Block<const float> a, Block<const float> b, Block<float> c) {
    return {a.n_rows, b.n_rows, a.n_cols, a.data, a.n_rows, b.data, b.n_rows, 1, c.data, c.n_rows};
}

inline void run(const simd::Product& p) { simd::kernels().multiply(p); }

// out += factor times `values`
inline void add_scaled(const float* values, float factor, size_t n, float* out) {
    const uint32_t first = 0;
    simd::kernels().scatter({&first, &factor, 1}, values, n, out);
}

// These are threaded, and allocate their result.
Matrix times(const Matrix& a, const Matrix& b);
Matrix times(const Matrix& a, const Sparse& b);
Matrix times_t(const Matrix& a, const Matrix& b);  // a b', for a and b with many columns

Matrix scale_columns(Matrix x, const Vector& scale);
Matrix unit_columns(Matrix x);  // a column of zeros stays one

// The map from x to weight x + bias.
struct Affine {
    Matrix weight;  // outputs x inputs
    Vector bias;
    VASC_SAVED(weight, bias)
};

Matrix apply(const Affine& map, const Matrix& x);

// total = the sum of `parts`, in their order.
void add_up(const std::vector<Matrix>& parts, Range columns, Matrix& total);

}  // namespace vasc
