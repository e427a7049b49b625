#include "map/layout.h"

#include "core/parallel.h"
#include "core/random.h"
#include "linalg/pca.h"
#include "map/affinities.h"

namespace vasc {
namespace {

float radius_of(const Matrix& places) {
    return std::sqrt(arma::accu(arma::square(places)) / static_cast<float>(places.n_cols) + 1e-20F);
}

// Too little to see. Without it, cells that start in one place or plane would never part, and the
// last of many axes would end as rounding error.
Matrix jittered(Matrix places) {
    const float width = 2e-3F * radius_of(places);
    for (size_t i = 0; i < places.n_elem; ++i) places[i] += width * (uniform(1, i) - 0.5F);
    return places;
}

Matrix starting_places(const Matrix& outline, const LayoutOptions& options) {
    Matrix places = apply(principal_axes(outline, outline.n_rows), outline);
    places *= options.start_radius / radius_of(places);
    return jittered(arma::resize(places, options.n_dimensions, places.n_cols));
}

// Gradient descent with momentum. A round reads the last one's places, so cells are independent.
class Descent {
  public:
    Descent(const Nearest& near, const Matrix& outline, const LayoutOptions& options)
        : options_(options),
          outline_(outline),
          graph_(multiscale_affinities(near, options.neighbour_weight, outline)),
          stiffness_(outline.n_cols),
          places_(starting_places(outline, options)),
          next_(places_),
          push_(places_),
          velocity_(arma::size(places_), arma::fill::zeros),
          springs_(outline.n_cols) {
        // A spring is a noisy sample of the stress, and momentum multiplies its kicks.
        const float damping = options.anchor_weight / std::pow(1 - options.momentum, 2.0F);
        for (size_t j = 0; j < stiffness_.n_elem; ++j) {
            const simd::Entries links = graph_.column(j);
            stiffness_[j] = std::accumulate(links.value, links.value + links.size, damping);
        }
    }

    const Matrix& places() const { return places_; }

    void take_round(size_t round) {
        const size_t n = places_.n_cols;
        const std::vector<Indices> groups =
            random_groups(n, options_.repelling_cells, make_key(0, Purpose::kLayout, round));
        std::vector<Sums> parts(groups.size());
        parallel_each(groups.size(), 4, [&](size_t g) { parts[g] = sample_pairs(groups[g]); });
        const Sums sums = std::accumulate(parts.begin(), parts.end(), Sums(arma::fill::zeros));
        const auto repulsion = static_cast<float>(static_cast<double>(n) / sums[kSimilarity]);
        // The map keeps distances up to a factor, which least squares gives.
        const auto scale = static_cast<float>(sums[kProduct] / (sums[kSquare] + 1e-20));
        const float step = 1 - static_cast<float>(round) / static_cast<float>(options_.rounds);
        parallel_each(n, 256, [&](size_t j) { move(j, repulsion, scale, step); });
        places_.swap(next_);
    }

  private:
    enum : uint8_t { kSimilarity, kProduct, kSquare };
    using Sums = arma::vec3;

    // To a random cell: how far it is on the map, and in the outline.
    struct Spring {
        uint32_t other;
        float length, wanted;
    };

    // Estimates the terms that run over all pairs of cells from those within one group.
    Sums sample_pairs(const Indices& cells) {
        const size_t n = cells.size(), dims = places_.n_rows;
        const simd::Kernels& kernels = simd::kernels();
        Matrix rows(n, dims, arma::fill::none), push(n, dims, arma::fill::none);
        for (size_t i = 0; i < n; ++i) {
            for (size_t d = 0; d < dims; ++d) rows.at(i, d) = places_.at(d, cells[i]);
        }
        const float per_pair = 1 / static_cast<float>(n - 1);
        Sums sums{kernels.repel(rows.memptr(), n, dims, push.memptr()) * per_pair, 0, 0};
        for (size_t i = 0; i < n; ++i) {
            const size_t j = cells[i], after = i + 1 < n ? i + 1 : 0;
            float square = 0, wanted = 0;
            for (size_t d = 0; d < dims; ++d) {
                push_.at(d, j) = push.at(i, d) * per_pair;
                square += (rows.at(i, d) - rows.at(after, d)) * (rows.at(i, d) - rows.at(after, d));
            }
            kernels.distances(outline_.colptr(j), outline_.memptr(), outline_.n_rows, &cells[after],
                              1, &wanted);
            springs_[j] = {cells[after], std::sqrt(square + 1e-20F), std::sqrt(wanted)};
            sums[kProduct] += springs_[j].length * springs_[j].wanted;
            sums[kSquare] += wanted;
        }
        return sums;
    }

    void move(size_t j, float repulsion, float scale, float step) {
        float pull[simd::kMostDimensions];
        simd::kernels().attract(graph_.column(j), places_.memptr(), places_.n_rows, j,
                                options_.reach, pull);
        const Spring& spring = springs_[j];
        const float stress = options_.anchor_weight * (scale * spring.wanted / spring.length - 1);
        const float rate = step / stiffness_[j];
        for (size_t d = 0; d < places_.n_rows; ++d) {
            const float force = pull[d] + repulsion * push_.at(d, j) +
                                stress * (places_.at(d, j) - places_.at(d, spring.other));
            float& velocity = velocity_.at(d, j);
            velocity = options_.momentum * velocity + rate * force;
            next_.at(d, j) = places_.at(d, j) + velocity;
        }
    }

    const LayoutOptions& options_;
    const Matrix& outline_;
    Sparse graph_;
    Vector stiffness_;  // a cell's step is divided by it, which keeps the descent stable
    Matrix places_, next_, push_, velocity_;
    std::vector<Spring> springs_;
};

}  // namespace

Atlas lay_out(const Matrix& latent, const Matrix& as_new, const Matrix& outline,
              const LayoutOptions& options) {
    // Sorted cells are dealt into the same groups, in whatever order they came.
    const arma::uvec order = arma::stable_sort_index(outline.row(0).eval().replace(NAN, 0));
    const Matrix sorted = latent.cols(order);
    const Matrix leading =
        outline.cols(order).eval().head_rows(std::min(outline.n_rows, latent.n_rows));
    const Nearest near = find_nearest(sorted, options.n_neighbours);
    Descent descent(near, leading, options);
    for (size_t round = 0; round < options.rounds; ++round) descent.take_round(round);
    Matrix map = jittered(descent.places());
    for (size_t j = 0; j < map.n_cols; ++j) {
        for (size_t i = 0; i < near.index.n_rows; ++i) {
            const size_t other = near.index.at(i, j);
            if (other < j && near.distance.at(i, j) <= kSameCell) map.col(j) = map.col(other);
        }
    }
    const arma::uvec back = arma::sort_index(order);
    return {latent, apply(principal_axes(map, map.n_rows), map).cols(back),
            hub_handicaps(near.index, sorted, as_new.cols(order)).cols(back), near.index.n_rows};
}

}  // namespace vasc
