#include "linalg/product.h"

#include <numeric>

#include "core/parallel.h"

namespace vasc {

Matrix times(const Matrix& a, const Matrix& b) {
    Matrix c(a.n_rows, b.n_cols, arma::fill::none);
    parallel_ranges(b.n_cols, 192,
                    [&](Range r) { run(product(read(a), read(b, r), write(c, r))); });
    return c;
}

Matrix times(const Matrix& a, const Sparse& b) {
    // Columns of `a` are taken a cache-sized band at a time, for a run of columns of `b`.
    constexpr size_t kBandFloats = size_t{1} << 17U, kRun = 64;
    const size_t band = std::max<size_t>(kBandFloats / a.n_rows, 1);
    Matrix c = zeros(a.n_rows, b.n_cols());
    parallel_ranges(b.n_cols(), kRun, [&](Range r) {
        size_t done[kRun] = {};
        for (size_t end = band; end < a.n_cols + band; end += band) {
            for (size_t j = r.begin; j < r.end; ++j) {
                const simd::Entries e = b.column(j);
                size_t& from = done[j - r.begin];
                const size_t to = std::lower_bound(e.index + from, e.index + e.size, end) - e.index;
                simd::kernels().gather({e.index + from, e.value + from, to - from}, a.memptr(),
                                       a.n_rows, c.colptr(j));
                from = to;
            }
        }
    });
    return c;
}

Matrix times_t(const Matrix& a, const Matrix& b) {
    constexpr size_t kWidth = 1024;
    Matrix c(a.n_rows, b.n_rows, arma::fill::zeros);
    std::vector<Matrix> parts(count_pieces(a.n_cols, kWidth), c);
    parallel_ranges(a.n_cols, kWidth, [&](Range r) {
        run(product_t(read(a, r), read(b, r), write(parts[r.begin / kWidth])));
    });
    add_up(parts, {0, c.n_cols}, c);
    return c;
}

Matrix scale_columns(Matrix x, const Vector& scale) {
    parallel_each(x.n_cols, 2048, [&](size_t j) { x.col(j) *= scale[j]; });
    return x;
}

Matrix unit_columns(Matrix x) {
    if (x.empty()) return x;
    parallel_each(x.n_cols, 1024, [&](size_t j) {
        float* column = x.colptr(j);
        const float square = std::inner_product(column, column + x.n_rows, column, 1e-30F);
        x.col(j) *= 1 / std::sqrt(square);
    });
    return x;
}

Matrix apply(const Affine& map, const Matrix& x) {
    Matrix out = times(map.weight, x);
    out.each_col() += map.bias;
    return out;
}

void add_up(const std::vector<Matrix>& parts, Range columns, Matrix& total) {
    const size_t n = total.n_rows * columns.size();
    float* out = total.colptr(columns.begin);
    std::fill_n(out, n, 0.0F);
    for (const Matrix& part : parts) add_scaled(part.colptr(columns.begin), 1, n, out);
}

}  // namespace vasc
