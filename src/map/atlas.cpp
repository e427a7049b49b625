#include "map/atlas.h"

#include "core/parallel.h"
#include "linalg/nearest.h"

namespace vasc {
namespace {

// Weiszfeld's iteration, from the mean. A mean alone could fall on a group that lies between two
// others. To converge would often put the cell exactly on one of its neighbours.
void move_to_median(const Matrix& places, const Vector& weight, float* at) {
    constexpr int kSteps = 4;
    Vector pull = weight;
    for (int step = 0; step <= kSteps; ++step) {
        pull /= arma::accu(pull);
        for (size_t d = 0; d < places.n_cols; ++d) at[d] = arma::dot(pull, places.col(d));
        pull.fill(1e-20F);
        for (size_t d = 0; d < places.n_cols; ++d) pull += arma::square(places.col(d) - at[d]);
        pull = weight / arma::sqrt(pull);
    }
}

}  // namespace

Matrix place_on_map(const Atlas& atlas, const Matrix& latent) {
    if (atlas.map.empty()) return latent;
    if (latent.empty()) return Matrix(atlas.map.n_rows, 0);
    // Weights fall to zero at the next neighbour, so a place changes smoothly with the cell.
    const Nearest near = find_nearest(atlas.latent, latent, atlas.n_neighbours + 1);
    const size_t k = near.index.n_rows, dims = atlas.map.n_rows;
    Matrix map(dims, latent.n_cols, arma::fill::none);
    parallel_ranges(latent.n_cols, 256, [&](Range cells) {
        Matrix places(k, dims);
        for (size_t j = cells.begin; j < cells.end; ++j) {
            const Vector square = near.distance.col(j);
            const size_t nearest = square.index_min();
            if (!(square[nearest] > kSameCell)) {
                map.col(j) = atlas.map.col(near.index.at(nearest, j));
                continue;
            }
            for (size_t i = 0; i < k; ++i) {
                for (size_t d = 0; d < dims; ++d)
                    places.at(i, d) = atlas.map.at(d, near.index.at(i, j));
            }
            move_to_median(places, (square.max() - square + kSameCell) / square, map.colptr(j));
        }
    });
    return map;
}

}  // namespace vasc
