#include "order/pseudotime.h"

#include <queue>

#include "core/parallel.h"
#include "linalg/nearest.h"

namespace vasc {
namespace {

constexpr size_t kAveraged = 10;  // cells, over which noise is averaged out
constexpr size_t kLinks = 60;     // for each cell; with fewer, paths detour around each sample
// Among few cells, a neighbourhood holds at most one in this many of them.
constexpr size_t kCellsPerLink = 4;
constexpr size_t kMostCells = 20000;  // on the paths, since the search for links is quadratic

// A point, and how far it is.
using Step = std::pair<float, uint32_t>;

// The length of the shortest path from any of the `roots`, over links between each point and its
// `k` nearest. Where no path leads on, the shortest gap to the remaining points becomes a link.
// A link counts by its squared length, as in the Fermat distance (Groisman et al. 2022), so that a
// path through the stages in between beats a leap across them.
class Paths {
  public:
    Paths(const Matrix& points, size_t k)
        : points_(points),
          links_(points.n_cols),
          distance_(points.n_cols, arma::fill::value(INFINITY)),
          gap_(distance_),
          beyond_gap_(distance_),
          left_(first_indices(points.n_cols)) {
        const Nearest near = find_nearest(points, k);
        for (uint32_t j = 0; j < points.n_cols; ++j) {
            for (size_t i = 0; i < near.index.n_rows; ++i) {
                const float length = near.distance.at(i, j);
                links_[j].emplace_back(length, near.index.at(i, j));
                links_[near.index.at(i, j)].emplace_back(length, j);
            }
        }
    }

    Vector from(const Indices& roots) {
        for (const uint32_t root : roots) offer(0, root);
        while (!queue_.empty()) cross_gap(follow_links());
        return distance_;
    }

  private:
    void offer(float distance, uint32_t point) {
        if (!(distance < distance_[point])) return;
        distance_[point] = distance;
        queue_.emplace(distance, point);
    }

    // Dijkstra's algorithm. Returns the points that it reached.
    Indices follow_links() {
        Indices reached;
        while (!queue_.empty()) {
            const auto [distance, point] = queue_.top();
            queue_.pop();
            if (distance > distance_[point]) continue;
            reached.push_back(point);
            for (const auto& [length, other] : links_[point]) offer(distance + length, other);
        }
        return reached;
    }

    // As in Prim's algorithm, each point that is left remembers its gap to all that were reached.
    void cross_gap(const Indices& reached) {
        const auto is_reached = [&](uint32_t point) { return std::isfinite(distance_[point]); };
        left_.erase(std::remove_if(left_.begin(), left_.end(), is_reached), left_.end());
        if (left_.empty()) return;
        const Nearest near =
            find_nearest(columns_of(points_, reached), columns_of(points_, left_), 1);
        uint32_t best = left_[0];
        for (size_t i = 0; i < left_.size(); ++i) {
            const uint32_t point = left_[i];
            if (const float gap = near.distance[i]; gap < gap_[point]) {
                gap_[point] = gap;
                beyond_gap_[point] = distance_[reached[near.index[i]]] + gap;
            }
            if (gap_[point] < gap_[best]) best = point;
        }
        offer(beyond_gap_[best], best);
    }

    const Matrix& points_;
    std::vector<std::vector<Step>> links_;
    Vector distance_, gap_, beyond_gap_;
    Indices left_;
    std::priority_queue<Step, std::vector<Step>, std::greater<>> queue_;
};

Matrix neighbourhood_means(const Matrix& points, size_t k) {
    const IndexMatrix near = find_nearest(points, points, k).index;
    const Vector share(near.n_rows, arma::fill::value(1 / static_cast<float>(near.n_rows)));
    Matrix means(arma::size(points), arma::fill::zeros);
    parallel_each(points.n_cols, 256, [&](size_t j) {
        simd::kernels().gather({near.colptr(j), share.memptr(), near.n_rows}, points.memptr(),
                               points.n_rows, means.colptr(j));
    });
    return means;
}

}  // namespace

Vector pseudotime(const Model& model, const Matrix& latent, const Indices& roots) {
    const Indices some = evenly_spaced(model.atlas.latent.n_cols, kMostCells);
    Atlas clock;
    clock.latent = columns_of(model.atlas.latent, some);
    clock.handicap.zeros(1, some.size());
    clock.n_neighbours = kAveraged;
    // The latent space's unit length distorts long distances, so paths run among the scores.
    const Matrix scores =
        model.reference.empty() ? clock.latent : weighed(model, columns_of(model.reference, some));
    const size_t links = std::clamp<size_t>(some.size() / kCellsPerLink, 1, kLinks);
    const Matrix means = neighbourhood_means(scores, count_pieces(links * kAveraged, kLinks));
    clock.map = Paths(means, links).from(nearest_of(clock.latent, columns_of(latent, roots))).t();
    clock.map /= clock.map.max() + 1e-20F;
    Vector time = row_of(place_on_map(clock, latent), 0);
    for (const uint32_t root : roots) time[root] = 0;
    return time.max() > 0 ? time / time.max() : time;
}

}  // namespace vasc
