#include "map/layout.h"

#include "core/parallel.h"
#include "core/random.h"
#include "linalg/nearest.h"
#include "linalg/pca.h"
#include "map/stress_layout.h"

namespace vasc {
namespace {

// Cells x cells. A pair's weight is the sum of what each gives the other.
Sparse neighbour_graph(const IndexMatrix& near) {
    const size_t k = near.n_rows, n = near.n_cols;
    const Vector by_rank = arma::normalise(arma::pow(arma::regspace<Vector>(1, k), -tune("rp", 0.5)), 1);
    const float mutual = tune("mutual", 1);
    std::vector<std::vector<std::pair<uint32_t, float>>> edges(n);
    for (size_t j = 0; j < n; ++j) {
        for (size_t rank = 0; rank < k; ++rank) {
            const uint32_t other = near.at(rank, j), *theirs = near.colptr(other);
            const size_t back = std::find(theirs, theirs + k, j) - theirs;
            edges[j].emplace_back(other, (by_rank[rank] + (back < k ? by_rank[back] : 0)) * (back < k ? mutual : 1));
            if (back == k) edges[other].emplace_back(j, by_rank[rank]);
        }
    }
    Sparse graph{n, std::vector<size_t>(n + 1), {}, {}};
    for (size_t j = 0; j < n; ++j) graph.start[j + 1] = edges[j].size();
    graph.allocate_from_lengths();
    Vector degree(n, arma::fill::zeros);
    for (size_t j = 0; j < n; ++j) for (auto& e : edges[j]) degree[j] += e.second;
    degree = arma::pow(degree, -tune("dp", 0) / 2);
    for (size_t j = 0; j < n; ++j) {
        size_t at = graph.start[j];
        for (const auto& [other, weight] : edges[j]) {
            graph.index[at] = other;
            graph.value[at++] = weight * degree[j] * degree[other];
        }
    }
    graph.value *= n / arma::accu(graph.value);
    return graph;
}

template <size_t kDims>
float attract(const Matrix& map, simd::Entries edges, size_t cell, float* force, float tail) {
    const size_t dims = kDims > 0 ? kDims : map.n_rows;
    const float* own = map.colptr(cell);
    float total = 0, pull[kDims > 0 ? kDims : 256] = {};
    for (size_t i = 0; i < edges.size; ++i) {
        const float* other = map.memptr() + edges.index[i] * dims;
        float square = 1;
        for (size_t d = 0; d < dims; ++d) square += (other[d] - own[d]) * (other[d] - own[d]);
        const float weight = edges.value[i] * (1 / square + tail);
        for (size_t d = 0; d < dims; ++d) pull[d] += weight * (other[d] - own[d]);
        total += edges.value[i];
    }
    std::copy_n(pull, dims, force);
    return total;
}

}  // namespace

Matrix lay_out(const Matrix& latent, const Matrix& outline, const LayoutOptions& options) {
    const size_t n = latent.n_cols, dims = options.n_dimensions;
    const Sparse graph = neighbour_graph(find_nearest(latent, options.n_neighbours).index);
    Matrix wide = outline * (tune("scale", 6) * std::pow(std::max(1.0f, 1500.0f / n), tune("sn", 0)) / std::sqrt(arma::accu(arma::square(outline)) / n));
    wide.resize(std::max<size_t>(dims, wide.n_rows), n);
    Matrix anchors = stress_layout(wide, dims);
    const Vector degree = times(Matrix(1, n, arma::fill::ones), graph).t();
    for (int i = 0; i < tune("smooth", 3); ++i) anchors = (anchors + scale_columns(times(anchors, graph), 1 / degree)) / 2;
    Matrix map = anchors, next = map, velocity(dims, n, arma::fill::zeros);
    const size_t rounds = tune("rounds", 200), n_blocks = count_pieces(n, tune("block", 128));
    const float soft = tune("soft", 0.05), momentum = tune("mom", 0.8), rate = tune("mrate", 1), ex = tune("ex", 1), tail0 = tune("tail", 0), a0 = tune("a0", 1), cap = tune("cap", 1), sw0 = tune("stress", 0), sp = tune("spw", 0), tail1 = tune("tail1", 0);
    const size_t L = std::min<size_t>(n, tune("nl", 32));
    Matrix wanted(L, n);
    for (size_t j = 0; j < n; ++j) for (size_t l = 0; l < L; ++l) wanted.at(l, j) = std::sqrt(arma::accu(arma::square(wide.col(j) - wide.col((j + 1 + l * 7) % n))));
    Vector mass(n, arma::fill::ones), crowd(n, arma::fill::zeros); const float mp = tune("mp", 0), mu = tune("muntil", 1);
    for (size_t round = 0; round < rounds; ++round) {
        const float progress = static_cast<float>(round) / rounds;
        const float early = std::max(0.0F, 1 - progress / 0.4F);
        const float push = 1 / (options.neighbour_weight * (1 + (ex - 1) * early));
        const float hold = options.anchor_weight * (1 + (a0 - 1) * early);
        const float step = rate * std::min(1.0F, (1 - progress) / 0.6F);
        const Indices order = permutation(n, make_key(0, Purpose::kPartner, round));
        parallel_for(n_blocks, [&](size_t b) {
            const Range block{b * n / n_blocks, (b + 1) * n / n_blocks};
            const size_t m = block.size();
            Matrix points(m, dims, arma::fill::none), apart(m, dims, arma::fill::none);
            for (size_t i = 0; i < m; ++i) for (size_t d = 0; d < dims; ++d) points.at(i, d) = map.at(d, order[block.begin + i]);
            Vector ms(m), cr(m);
            for (size_t i = 0; i < m; ++i) ms[i] = mass[order[block.begin + i]];
            simd::kernels().repel(points.memptr(), ms.memptr(), m, dims, soft, apart.memptr(), cr.memptr());
            for (size_t i = 0; i < m; ++i) { float& c = crowd[order[block.begin + i]]; c += (round == 0 ? 1 : 0.15F) * (cr[i] / m - c); }
            float force[256];
            for (size_t i = 0; i < m; ++i) {
                const size_t j = order[block.begin + i];
                const float total = (dims == 2 ? attract<2> : attract<0>)(map, graph.column(j), j, force, tail1 + tail0 * early);
                for (size_t l = round % 4; l < L && sw0 > 0; l += 4) {
                    const size_t o = (j + 1 + l * 7) % n;
                    float sq = 1e-3;
                    for (size_t d = 0; d < dims; ++d) sq += (map.at(d, o) - map.at(d, j)) * (map.at(d, o) - map.at(d, j));
                    const float len = std::sqrt(sq), f = sw0 * 4 / L * (len - wanted.at(l, j)) / len * (sp ? 6 / (wanted.at(l, j) + 1) : 1);
                    for (size_t d = 0; d < dims; ++d) force[d] += f * (map.at(d, o) - map.at(d, j));
                }
                for (size_t d = 0; d < dims; ++d) {
                    const float f = force[d] + push / m * ms[i] * apart.at(i, d) + hold * (anchors.at(d, j) - map.at(d, j));
                    float& v = velocity.at(d, j);
                    v = momentum * v + std::clamp(step * f / (total + hold), -cap, cap);
                    next.at(d, j) = map.at(d, j) + v;
                }
            }
        });
        map.swap(next);
        if (round % 5 == 4 && progress < mu) { mass = arma::pow(crowd + 1e-3F, -mp / 2); mass /= std::sqrt(arma::dot(arma::square(mass), crowd) / arma::accu(crowd)); }
    }
    return apply(principal_axes(map, dims), map);
}

}  // namespace vasc
