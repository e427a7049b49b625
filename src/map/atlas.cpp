#include "map/atlas.h"

#include "core/parallel.h"
#include "linalg/nearest.h"
#include "simd/kernels.h"

namespace vasc {
namespace {

// A new cell's neighbours on the map. Their pull fades fast, so a far group does not pull at all.
class Neighbours {
  public:
    Neighbours(size_t dims, size_t k) : places_(dims, k), weight_(k), pull_(k) {}

    // The nearer in the latent space weigh more, and one that is the cell itself weighs all.
    void take(const Matrix& map, const uint32_t* index, const float* handicapped,
              const float* square) {
        const float beyond = *std::max_element(handicapped, handicapped + weight_.n_elem);
        for (size_t i = 0; i < weight_.n_elem; ++i) {
            std::copy_n(map.colptr(index[i]), map.n_rows, places_.colptr(i));
            weight_[i] = (beyond - handicapped[i]) / square[i] + 0.02F;
        }
    }

    const float* best_supported(float reach) {
        size_t best = 0;
        float most = 0;
        for (size_t i = 0; i < weight_.n_elem; ++i) {
            if (const float support = pull_on(places_.colptr(i), reach); support > most) {
                most = support;
                best = i;
            }
        }
        return places_.colptr(best);
    }

    void move_to_mean(float* at, float reach) {
        const float total = pull_on(at, reach);
        for (size_t d = 0; d < places_.n_rows && total > 0; ++d) {
            at[d] = 0;
            for (size_t i = 0; i < pull_.n_elem; ++i) at[d] += pull_[i] / total * places_.at(d, i);
        }
    }

  private:
    float pull_on(const float* at, float reach) {
        float total = 0;
        for (size_t i = 0; i < pull_.n_elem; ++i) {
            float square = reach;
            for (size_t d = 0; d < places_.n_rows; ++d) {
                square += (places_.at(d, i) - at[d]) * (places_.at(d, i) - at[d]);
            }
            total += pull_[i] = weight_[i] / (square * square);
        }
        return total;
    }

    Matrix places_;
    Vector weight_, pull_;
};

}  // namespace

// A cell starts at the neighbour with the most support, and settles among those around that one.
Matrix place_on_map(const Atlas& atlas, const Matrix& latent) {
    if (atlas.map.empty()) return latent;
    if (latent.empty()) return Matrix(atlas.map.n_rows, 0);
    const Nearest near =
        find_nearest(arma::join_cols(atlas.latent, atlas.handicap),
                     arma::resize(latent, latent.n_rows + 1, latent.n_cols), atlas.n_neighbours);
    const size_t k = near.index.n_rows, dims = atlas.map.n_rows;
    Matrix map(dims, latent.n_cols, arma::fill::none);
    parallel_ranges(latent.n_cols, 256, [&](Range cells) {
        Neighbours neighbours(dims, k);
        Vector centre(dims), square(k);
        for (size_t j = cells.begin; j < cells.end; ++j) {
            simd::kernels().distances(latent.colptr(j), atlas.latent.memptr(), latent.n_rows,
                                      near.index.colptr(j), k, square.memptr());
            const size_t nearest = square.index_min();
            float* at = map.colptr(j);
            if (square[nearest] <= kSameCell) {
                std::copy_n(atlas.map.colptr(near.index.at(nearest, j)), dims, at);
                continue;
            }
            neighbours.take(atlas.map, near.index.colptr(j), near.distance.colptr(j),
                            square.memptr());
            std::copy_n(neighbours.best_supported(atlas.group_reach), dims, at);
            neighbours.move_to_mean(at, atlas.local_reach);
            std::copy_n(at, dims, centre.memptr());
            neighbours.move_to_mean(centre.memptr(), 4 * atlas.group_reach);
            for (size_t d = 0; d < dims; ++d) at[d] += atlas.spreading * (at[d] - centre[d]);
        }
    });
    return map;
}

}  // namespace vasc
