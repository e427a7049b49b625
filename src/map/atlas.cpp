#include "map/atlas.h"

#include "core/parallel.h"
#include "core/random.h"
#include "linalg/nearest.h"
#include "simd/kernels.h"

namespace vasc {
namespace {

// A cell's neighbours on the map. Their pull fades fast, so a far group does not pull at all.
class Neighbours {
  public:
    Neighbours(size_t dims, size_t k) : places_(dims, k), weight_(k), support_(k), pull_(k) {}

    void take(const Matrix& map, const uint32_t* index, const Vector& weight) {
        weight_ = weight;
        for (size_t i = 0; i < weight_.n_elem; ++i) {
            std::copy_n(map.colptr(index[i]), map.n_rows, places_.colptr(i));
        }
    }

    // The weightiest of those that have nearly as much support around them as any.
    const float* best_supported(float reach) {
        constexpr float kNearly = 0.85F;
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

  private:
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

// Far enough to fill the gaps between training cells, and no further.
void scatter(const Atlas& atlas, const float* latent, float* at) {
    constexpr float kSpacings = 0.65F;
    for (size_t d = 0; d < atlas.map.n_rows; ++d) {
        at[d] += kSpacings * atlas.spacing * wobble(latent, atlas.latent.n_rows, d);
    }
}

}  // namespace

Matrix settle_strays(const Atlas& atlas, const IndexMatrix& near) {
    constexpr float kSpacings = 10, kLeastSupport = 0.6F;
    const float reach = std::pow(kSpacings * atlas.spacing, 2.0F) + 1e-6F;
    const Vector weight = 1 / arma::sqrt(arma::regspace<Vector>(1, near.n_rows));
    Matrix map = atlas.map;
    parallel_ranges(map.n_cols, 256, [&](Range cells) {
        Neighbours neighbours(map.n_rows, near.n_rows);
        for (size_t j = cells.begin; j < cells.end; ++j) {
            neighbours.take(atlas.map, near.colptr(j), weight);
            const float* best = neighbours.best_supported(reach);
            float* at = map.colptr(j);
            if (neighbours.pull_on(at, reach) >= kLeastSupport * neighbours.pull_on(best, reach)) {
                continue;
            }
            std::copy_n(best, map.n_rows, at);
            neighbours.move_to_mean(at, reach);
            scatter(atlas, atlas.latent.colptr(j), at);
        }
    });
    return map;
}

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
            // The nearer weigh more, and one that is nearly the cell itself weighs all.
            const Vector handicapped = near.distance.col(j);
            neighbours.take(atlas.map, near.index.colptr(j),
                            (handicapped.max() - handicapped) / square + 0.02F);
            std::copy_n(neighbours.best_supported(atlas.group_reach), dims, at);
            neighbours.move_to_mean(at, atlas.local_reach);
            scatter(atlas, latent.colptr(j), at);
        }
    });
    return map;
}

}  // namespace vasc
