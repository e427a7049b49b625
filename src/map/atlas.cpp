#include "map/atlas.h"

#include "core/parallel.h"
#include "core/random.h"
#include "linalg/nearest.h"
#include "simd/kernels.h"

namespace vasc {
namespace {

// A new cell's neighbours on the map. Their pull fades fast, so a far group does not pull at all.
class Neighbours {
  public:
    Neighbours(size_t dims, size_t k) : places_(dims, k), weight_(k), support_(k), pull_(k) {}

    // The nearer in the latent space weigh more, and one that is the cell itself weighs all.
    void take(const Matrix& map, const uint32_t* index, const float* handicapped,
              const float* square) {
        const float beyond = *std::max_element(handicapped, handicapped + weight_.n_elem);
        for (size_t i = 0; i < weight_.n_elem; ++i) {
            std::copy_n(map.colptr(index[i]), map.n_rows, places_.colptr(i));
            weight_[i] = (beyond - handicapped[i]) / square[i] + 0.02F;
        }
    }

    // The weightiest of those that have nearly as much support around them as any.
    const float* best_supported(float reach) {
        constexpr float kNearly = 0.7F;
        for (size_t i = 0; i < weight_.n_elem; ++i) support_[i] = pull_on(places_.colptr(i), reach);
        const float enough = kNearly * support_.max();
        size_t best = support_.index_max();
        for (size_t i = 0; i < weight_.n_elem; ++i) {
            if (support_[i] >= enough && weight_[i] > weight_[best]) best = i;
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
    Vector weight_, support_, pull_;
};

// From -1 to 1, and as good as random from cell to cell, yet smooth, so that rounding cannot move
// it.
float wobble(const float* latent, size_t n, size_t dimension) {
    constexpr float kFrequency = 40;
    float phase = 0;
    for (size_t i = 0; i < n; ++i) phase += latent[i] * (uniform(subkey(0, dimension), i) - 0.5F);
    return std::asin(std::sin(kFrequency * phase)) / std::asin(1.0F);
}

}  // namespace

// A cell joins the group that most of its neighbours are in, close to the nearest of them. Their
// mean would draw all new cells toward the groups' centres.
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
        Vector square(k);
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
            for (size_t d = 0; d < dims; ++d) {
                at[d] += atlas.spacing * wobble(latent.colptr(j), latent.n_rows, d);
            }
        }
    });
    return map;
}

}  // namespace vasc
