#include "map/layout.h"

#include "core/parallel.h"
#include "core/random.h"
#include "linalg/nearest.h"
#include "linalg/pca.h"
#include "map/stress_layout.h"

namespace vasc {
namespace {

// For each cell, the sum of its neighbours' columns of `x`, weighted.
Matrix neighbour_sums(const Sparse& graph, const Matrix& x) {
    Matrix sums(arma::size(x), arma::fill::zeros);
    parallel_each(x.n_cols, 256, [&](size_t j) {
        simd::kernels().gather(graph.column(j), x.memptr(), x.n_rows, sums.colptr(j));
    });
    return sums;
}

Vector degrees(const Sparse& graph) {
    return row_of(neighbour_sums(graph, arma::ones<Matrix>(1, graph.n_cols())), 0);
}

// Leaves a mean weight of 1 for each cell.
void even_out(Sparse& graph, float power) {
    const size_t n = graph.n_cols();
    const Vector scale = arma::pow(degrees(graph), power);
    parallel_each(n, 256, [&](size_t j) {
        for (size_t i = graph.start[j]; i < graph.start[j + 1]; ++i) {
            graph.value[i] *= scale[j] * scale[graph.index[i]];
        }
    });
    graph.value *= static_cast<float>(n) / arma::accu(graph.value);
}

// Cells x cells and symmetric. A column is not sorted.
Sparse neighbour_graph(const IndexMatrix& near, const LayoutOptions& options) {
    const size_t k = near.n_rows, n = near.n_cols;
    const Vector by_rank = arma::pow(arma::regspace<Vector>(1, k), options.rank_power);
    IndexMatrix back(k, n);  // a cell's rank in its neighbour's list, or k
    parallel_each(n, 256, [&](size_t j) {
        for (size_t i = 0; i < k; ++i) {
            const uint32_t* theirs = near.colptr(near.at(i, j));
            back.at(i, j) = static_cast<uint32_t>(std::find(theirs, theirs + k, j) - theirs);
        }
    });
    Sparse graph{n, std::vector<size_t>(n + 1, k), {}, {}};
    graph.start[0] = 0;
    for (size_t i = 0; i < near.n_elem; ++i) graph.start[near[i] + 1] += back[i] == k ? 1 : 0;
    graph.allocate_from_lengths();
    std::vector<size_t> next = graph.start;
    const auto join = [&](size_t cell, size_t other, float weight) {
        graph.index[next[cell]] = static_cast<uint32_t>(other);
        graph.value[next[cell]++] = weight;
    };
    for (size_t j = 0; j < n; ++j) {
        for (size_t i = 0; i < k; ++i) {
            const size_t other = near.at(i, j), rank = back.at(i, j);
            join(j, other,
                 rank < k ? options.mutual_gain * (by_rank[i] + by_rank[rank]) : by_rank[i]);
            if (rank == k) join(other, j, by_rank[i]);
        }
    }
    even_out(graph, options.degree_power);
    return graph;
}

Matrix starting_places(const Matrix& outline, const Sparse& graph, const Vector& degree,
                       const LayoutOptions& options) {
    // Without it, cells that start in one place, or in one plane, would never part.
    constexpr float kJitter = 1e-2F;
    const auto n = static_cast<float>(outline.n_cols);
    Matrix leading = outline;
    leading.resize(std::max(options.start_components, options.n_dimensions), outline.n_cols);
    const float room = std::pow(std::max(1.0F, options.roomy_below / n), options.roomy_power);
    leading *=
        room * options.start_radius / std::sqrt(arma::accu(arma::square(leading)) / n + 1e-20F);
    Matrix places = stress_layout(leading, options.n_dimensions);
    for (int round = 0; round < options.smoothing; ++round) {
        places = (places + scale_columns(neighbour_sums(graph, places), 1 / degree)) / 2;
    }
    const uint32_t key = make_key(0, Purpose::kLayout, options.rounds);
    for (size_t i = 0; i < places.n_elem; ++i) places[i] += kJitter * (uniform(key, i) - 0.5F);
    return places;
}

// Scaled so that the whole repulsion is what equal masses would give.
Vector repelling_masses(const Matrix& places, const LayoutOptions& options) {
    constexpr size_t kWitnesses = 512;
    // Among many cells, a rare group is too large for its neighbours to hold together if it repels
    // in full.
    const float least =
        2e-3F * std::pow(std::max(1.0F, static_cast<float>(places.n_cols) / 4000), 1.4F);
    const Indices witnesses = first_indices(std::min<size_t>(kWitnesses, places.n_cols));
    const Matrix rows = columns_of(places, witnesses).t();
    Vector crowding(places.n_cols);
    parallel_each(places.n_cols, 128, [&](size_t j) {
        crowding[j] = least + simd::kernels().crowding(rows.memptr(), rows.n_rows, rows.n_cols,
                                                       places.colptr(j));
    });
    const Vector mass = arma::pow(crowding, options.crowding_power);
    return mass / std::sqrt(arma::dot(arma::square(mass), crowding) / arma::accu(crowding));
}

// Gradient descent with momentum. A round reads the last one's places, so cells are independent.
class Descent {
  public:
    Descent(const IndexMatrix& near, const Matrix& outline, const LayoutOptions& options)
        : options_(options),
          graph_(neighbour_graph(near, options)),
          degree_(degrees(graph_)),
          anchors_(starting_places(outline, graph_, degree_, options)),
          mass_(repelling_masses(anchors_, options)),
          places_(anchors_),
          next_(anchors_),
          velocity_(arma::size(anchors_), arma::fill::zeros) {}

    const Matrix& places() const { return places_; }

    void take_round(size_t round) {
        const size_t n = places_.n_cols, n_groups = count_pieces(n, options_.repelling_cells);
        const float progress = static_cast<float>(round) / static_cast<float>(options_.rounds);
        const float early = std::max(0.0F, 1 - progress / options_.early_share);
        const float attraction =
            options_.neighbour_weight * (1 + (options_.exaggeration - 1) * early);
        const float step = std::min(1.0F, (1 - progress) / (1 - options_.early_share));
        const Indices order = permutation(n, make_key(0, Purpose::kLayout, round));
        parallel_for(n_groups, [&](size_t group) {
            const size_t first = group * n / n_groups, size = (group + 1) * n / n_groups - first;
            move_group(&order[first], size, options_.repulsion / attraction, step);
        });
        places_.swap(next_);
    }

  private:
    void move_group(const uint32_t* cells, size_t n, float repulsion, float step) {
        const size_t dims = places_.n_rows;
        Matrix rows(n, dims, arma::fill::none), push(n, dims, arma::fill::none);
        Vector mass(n, arma::fill::none), pull(dims, arma::fill::none);
        for (size_t i = 0; i < n; ++i) {
            mass[i] = mass_[cells[i]];
            for (size_t d = 0; d < dims; ++d) rows.at(i, d) = places_.at(d, cells[i]);
        }
        const simd::Kernels& kernels = simd::kernels();
        kernels.repel(rows.memptr(), mass.memptr(), n, dims, options_.softening, push.memptr());
        const float hold = options_.anchor_weight;
        for (size_t i = 0; i < n; ++i) {
            const size_t j = cells[i];
            kernels.attract(graph_.column(j), places_.memptr(), dims, j, options_.lasting_pull,
                            pull.memptr());
            const float strength = repulsion * mass[i] / static_cast<float>(n);
            const float rate = step / (degree_[j] + hold);
            for (size_t d = 0; d < dims; ++d) {
                const float force = pull[d] + strength * push.at(i, d) +
                                    hold * (anchors_.at(d, j) - places_.at(d, j));
                float& velocity = velocity_.at(d, j);
                velocity = options_.momentum * velocity + std::clamp(rate * force, -1.0F, 1.0F);
                next_.at(d, j) = places_.at(d, j) + velocity;
            }
        }
    }

    const LayoutOptions& options_;
    Sparse graph_;
    Vector degree_;
    Matrix anchors_;
    Vector mass_;
    Matrix places_, next_, velocity_;
};

// They make up for the differences in the mean squared distance to neighbours, but never so far
// that a cell would seem nearer to a neighbour than to itself.
Matrix handicaps(const Nearest& near) {
    constexpr int kRounds = 3;
    constexpr float kMargin = 0.9F;
    Matrix room = arma::mean(near.distance, 0);
    for (int round = 0; round < kRounds; ++round) {
        for (size_t i = 0; i < near.index.n_elem; ++i) {
            float& own = room[i / near.index.n_rows];
            own = std::min(own, room[near.index[i]] + kMargin * near.distance[i]);
        }
    }
    return arma::sqrt(room.max() - room);
}

float usual_spacing(const Matrix& map) {
    constexpr size_t kSample = 200, kNeighbour = 5;
    const Matrix some = columns_of(map, evenly_spaced(map.n_cols, kSample));
    const Matrix squares = find_nearest(map, some, kNeighbour + 1).distance;
    return std::sqrt(arma::median(row_of(squares, squares.n_rows - 1)));
}

}  // namespace

Atlas lay_out(const Matrix& latent, const Matrix& outline, const LayoutOptions& options) {
    const Nearest near = find_nearest(latent, options.n_neighbours);
    Descent descent(near.index, outline, options);
    for (size_t round = 0; round < options.rounds; ++round) descent.take_round(round);
    Atlas atlas{latent, descent.places(), handicaps(near), usual_spacing(descent.places())};
    Matrix map = settle_strays(atlas, near.index);
    for (size_t j = 0; j < map.n_cols; ++j) {
        for (size_t i = 0; i < near.index.n_rows; ++i) {
            const size_t other = near.index.at(i, j);
            if (other < j && near.distance.at(i, j) <= kSameCell) map.col(j) = map.col(other);
        }
    }
    atlas.map = apply(principal_axes(map, map.n_rows), map);
    return atlas;
}

}  // namespace vasc
