#include "linalg/nearest.h"

#include <cstring>
#include <limits>

#include "core/parallel.h"
#include "linalg/product.h"

namespace vasc {
namespace {

constexpr size_t kQueriesPerTask = 48, kPointsPerTile = 2048;
constexpr float kWorst = std::numeric_limits<float>::lowest();

// A score and its point in one whole number, which is the larger for the better score and then for
// the earlier point.
uint64_t rank_of(float score, uint32_t point) {
    uint32_t bits = 0;
    std::memcpy(&bits, &score, sizeof bits);
    bits = (bits >> 31U) != 0 ? ~bits : bits | (1U << 31U);
    return static_cast<uint64_t>(bits) << 32U | ~point;
}

float score_of(uint64_t rank) {
    auto bits = static_cast<uint32_t>(rank >> 32U);
    bits = (bits >> 31U) != 0 ? bits & ~(1U << 31U) : ~bits;
    float score = 0;
    std::memcpy(&score, &bits, sizeof score);
    return score;
}

// One query's candidates. Only scores above the bar can still be among the best k.
class Shortlist {
  public:
    void take(const float* scores, Range points, size_t k, Indices& space) {
        if (points.begin == 0) bar_ = first_bar(scores, points.size(), k);
        const size_t n = simd::kernels().find_above(scores, points.size(), bar_, space.data());
        for (size_t i = 0; i < n; ++i) {
            ranks_.push_back(
                rank_of(scores[space[i]], static_cast<uint32_t>(points.begin + space[i])));
        }
        if (ranks_.size() < 2 * k) return;
        std::nth_element(ranks_.begin(), ranks_.begin() + (k - 1), ranks_.end(), std::greater<>());
        ranks_.resize(k);
        bar_ = score_of(ranks_.back());
    }

    // Scores that are NaN leave the first point in their place.
    void finish(size_t k, uint32_t* index) {
        std::sort(ranks_.begin(), ranks_.end(), std::greater<>());
        for (size_t i = 0; i < k; ++i) {
            index[i] = i < ranks_.size() ? ~static_cast<uint32_t>(ranks_[i]) : 0;
        }
    }

  private:
    // The k-th largest of the maxima of some groups of scores is at most the k-th largest score.
    static float first_bar(const float* scores, size_t n, size_t k) {
        constexpr size_t kMostGroups = 128;
        const size_t n_groups = count_pieces(3 * k, 2 * 16) * 16;
        if (n_groups > kMostGroups || n_groups > n) return kWorst;
        float maxima[kMostGroups];
        simd::kernels().fold_maxima(scores, n, n_groups, maxima);
        std::nth_element(maxima, maxima + (k - 1), maxima + n_groups, std::greater<>());
        // Next to zero lies a denormal, which would be flushed to zero again.
        return std::nextafter(maxima[k - 1] - 1e-30F, kWorst);
    }

    std::vector<uint64_t> ranks_;
    float bar_ = kWorst;
};

// Ranks by p.q - |p|^2 / 2, which orders the points p as their distance to q does.
Nearest search(const Matrix& points, const Matrix& queries, size_t k, bool skip_self) {
    Nearest out{IndexMatrix(k, queries.n_cols), Matrix(k, queries.n_cols)};
    if (k == 0) return out;
    // Far from the origin, the products would lose the distances to rounding.
    const Vector centre = arma::mean(points, 1);
    const Matrix rows = (points.each_col() - centre).t();
    const Vector offset = arma::sum(arma::square(rows), 1) / -2;
    const size_t width = std::min<size_t>(kPointsPerTile, points.n_cols);
    parallel_ranges(queries.n_cols, kQueriesPerTask, [&](Range asked) {
        Matrix scores(width, asked.size(), arma::fill::none);
        const Matrix centred = queries.cols(asked.begin, asked.end - 1).eval().each_col() - centre;
        std::vector<Shortlist> lists(asked.size());
        Indices space(width);
        for (size_t t = 0; t < count_pieces(points.n_cols, width); ++t) {
            const Range tile = piece(t, width, points.n_cols);
            simd::Product p = product(read(rows), read(centred), write(scores));
            p.a += tile.begin;
            p.m = tile.size();
            p.bias = offset.memptr() + tile.begin;
            run(p);
            for (size_t j = asked.begin; j < asked.end; ++j) {
                float* column = scores.colptr(j - asked.begin);
                if (skip_self && j >= tile.begin && j < tile.end) column[j - tile.begin] = kWorst;
                lists[j - asked.begin].take(column, tile, k, space);
            }
        }
        for (size_t j = asked.begin; j < asked.end; ++j) {
            lists[j - asked.begin].finish(k, out.index.colptr(j));
            // Measured again, since the scores lose short distances to rounding.
            simd::kernels().distances(queries.colptr(j), points.memptr(), points.n_rows,
                                      out.index.colptr(j), k, out.distance.colptr(j));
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

Indices nearest_of(const Matrix& points, const Matrix& queries) {
    const IndexMatrix index = find_nearest(points, queries, 1).index;
    return {index.begin(), index.end()};
}

}  // namespace vasc
