#include "linalg/nearest.h"

#include <limits>

#include "core/parallel.h"
#include "linalg/product.h"

namespace vasc {
namespace {

constexpr size_t kQueriesPerTask = 96, kPointsPerTile = 512;
constexpr float kWorst = std::numeric_limits<float>::lowest();

// Merges a run of scores into one query's best so far, which are in decreasing order.
void keep_best(const float* scores, Range points, size_t k, float* best, uint32_t* index) {
    const auto find_above = simd::kernels().find_above;
    const size_t n = points.size();
    for (size_t i = 0; (i = find_above(scores, i, n, best[k - 1])) < n; ++i) {
        size_t at = k - 1;
        for (; at > 0 && best[at - 1] < scores[i]; --at) {
            best[at] = best[at - 1];
            index[at] = index[at - 1];
        }
        best[at] = scores[i];
        index[at] = static_cast<uint32_t>(points.begin + i);
    }
}

// Ranks by p.q - |p|^2 / 2, which orders the points p as their distance to q does.
Nearest search(const Matrix& points, const Matrix& queries, size_t k, bool skip_self) {
    const Matrix rows = points.t();
    const Vector offset = arma::sum(arma::square(rows), 1) / -2;
    Nearest out{IndexMatrix(k, queries.n_cols, arma::fill::zeros), Matrix(k, queries.n_cols)};
    if (k == 0) return out;
    out.distance.fill(kWorst);
    parallel_ranges(queries.n_cols, kQueriesPerTask, [&](Range asked) {
        Matrix scores(kPointsPerTile, asked.size(), arma::fill::none);
        for (size_t t = 0; t < count_pieces(points.n_cols, kPointsPerTile); ++t) {
            const Range tile = piece(t, kPointsPerTile, points.n_cols);
            simd::Product p = product(read(rows), read(queries, asked), write(scores));
            p.a += tile.begin;
            p.m = tile.size();
            p.bias = offset.memptr() + tile.begin;
            run(p);
            for (size_t j = asked.begin; j < asked.end; ++j) {
                float* column = scores.colptr(j - asked.begin);
                if (skip_self && j >= tile.begin && j < tile.end) column[j - tile.begin] = kWorst;
                keep_best(column, tile, k, out.distance.colptr(j), out.index.colptr(j));
            }
        }
        // Measured again, since the scores lose short distances to rounding.
        for (size_t j = asked.begin; j < asked.end; ++j) {
            for (size_t i = 0; i < k; ++i) {
                out.distance.at(i, j) =
                    arma::accu(arma::square(points.col(out.index.at(i, j)) - queries.col(j)));
            }
        }
    });
    return out;
}

}  // namespace

Nearest find_nearest(const Matrix& points, const Matrix& queries, size_t k) {
    return search(points, queries, std::min<size_t>(k, points.n_cols), false);
}

Nearest find_nearest(const Matrix& points, size_t k) {
    return search(points, points, std::min<size_t>(k, points.n_cols - 1), true);
}

}  // namespace vasc
