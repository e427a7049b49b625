#include "linalg/clusters.h"

#include "core/random.h"
#include "linalg/nearest.h"
#include "linalg/product.h"

namespace vasc {
namespace {

// Each is drawn by its squared distance from those before it, among evenly spaced points.
Matrix spread_centres(const Matrix& all, size_t k) {
    constexpr size_t kCandidates = 1024;
    const Matrix points = columns_of(all, evenly_spaced(all.n_cols, kCandidates));
    const uint32_t key = make_key(0, Purpose::kOrder, 1);
    Indices chosen{below(points.n_cols, key, 0)};
    arma::frowvec gap(points.n_cols, arma::fill::value(INFINITY));
    while (chosen.size() < k) {
        gap =
            arma::min(gap, arma::sum(arma::square(points.each_col() - points.col(chosen.back()))));
        const arma::frowvec ends = arma::cumsum(gap);
        const float draw = uniform(key, chosen.size()) * ends.back();
        chosen.push_back(std::lower_bound(ends.begin(), ends.end() - 1, draw) - ends.begin());
    }
    return columns_of(points, chosen);
}

}  // namespace

Clusters find_clusters(const Matrix& points, size_t k) {
    constexpr int kRounds = 5;
    Clusters out{spread_centres(points, k), Indices(points.n_cols), {}};
    for (int round = 0; round < kRounds; ++round) {
        const Nearest near = find_nearest(out.centres, points, 1);
        Matrix sums(arma::size(out.centres), arma::fill::zeros);
        Vector sizes(sums.n_cols, arma::fill::zeros);
        for (size_t j = 0; j < points.n_cols; ++j) {
            add_scaled(points.colptr(j), 1, points.n_rows, sums.colptr(near.index[j]));
            ++sizes[near.index[j]];
        }
        const arma::uvec place = arma::cumsum(sizes > 0) - 1, used = arma::find(sizes);
        for (size_t j = 0; j < points.n_cols; ++j) out.home[j] = place[near.index[j]];
        out.sizes = sizes(used);
        out.centres = scale_columns(sums.cols(used), 1 / out.sizes);
        out.spread = arma::mean(arma::vectorise(near.distance));
    }
    return out;
}

}  // namespace vasc
