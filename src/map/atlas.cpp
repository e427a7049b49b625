#include "map/atlas.h"

#include "core/parallel.h"
#include "linalg/nearest.h"

namespace vasc {
namespace {

constexpr size_t kNeighbours = 10;
constexpr float kSame = 1e-10F;  // a squared distance that is only rounding
constexpr int kRounds = 3;

// The pull of each place on a cell at `at`. It fades fast, so a far group does not pull at all.
void pulls(const Matrix& places, const Vector& weight, const float* at, float reach, Vector& out) {
    for (size_t i = 0; i < places.n_cols; ++i) {
        float square = 0;
        for (size_t d = 0; d < places.n_rows; ++d) {
            square += (places.at(d, i) - at[d]) * (places.at(d, i) - at[d]);
        }
        const float near = 1 / (1 + square / reach);
        out[i] = weight[i] * near * near;
    }
}

}  // namespace

// A cell starts at the neighbour with the most support, and settles among those around it.
Matrix place_on_map(const Atlas& atlas, const Matrix& latent) {
    if (atlas.map.empty()) return latent;
    const Nearest near = find_nearest(atlas.latent, latent, tune("pk", kNeighbours));
    const size_t k = near.index.n_rows, dims = atlas.map.n_rows;
    const float reach = tune("reach", 0.1), wp = tune("pw", 1);
    Matrix map(dims, latent.n_cols, arma::fill::none);
    parallel_ranges(latent.n_cols, 256, [&](Range cells) {
        Matrix places(dims, k);
        Vector weight(k), pull(k);
        for (size_t j = cells.begin; j < cells.end; ++j) {
            const float* square = near.distance.colptr(j);
            const auto [nearest, farthest] = std::minmax_element(square, square + k);
            for (size_t i = 0; i < k; ++i) {
                std::copy_n(atlas.map.colptr(near.index.at(i, j)), dims, places.colptr(i));
                weight[i] = std::pow(1.02F * *farthest / (square[i] + kSame) - 1, wp);
            }
            float* at = map.colptr(j);
            size_t start = nearest - square;
            float most = 0;
            for (size_t i = 0; i < k && *nearest > kSame; ++i) {
                pulls(places, weight, places.colptr(i), tune("reach0", 1), pull);
                if (const float support = arma::accu(pull); support > most) {
                    most = support;
                    start = i;
                }
            }
            std::copy_n(places.colptr(start), dims, at);
            for (int round = 0; round < kRounds && most > 0; ++round) {
                pulls(places, weight, at, reach, pull);
                pull /= arma::accu(pull);
                for (size_t d = 0; d < dims; ++d) {
                    at[d] = 0;
                    for (size_t i = 0; i < k; ++i) at[d] += pull[i] * places.at(d, i);
                }
            }
        }
    });
    return map;
}

}  // namespace vasc
