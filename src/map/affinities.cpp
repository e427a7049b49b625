#include "map/affinities.h"

#include "core/parallel.h"
#include "core/random.h"

namespace vasc {
namespace {

// A cell's nearest few in a random group are a sample of a wide neighbourhood among all cells. The
// groups grow by this factor and give as many links each, and the widest scale holds one in as many
// cells.
constexpr size_t kFold = 4;
// Of the attraction. More keeps a trajectory straighter, and blurs rare types.
constexpr float kWideShare = 1.0F / 3;

// The wide neighbours of a rare type are of other types, and would draw it in among them.
constexpr float kFading = 4;

struct Link {
    uint32_t from, to;
    float weight;
};
using Links = std::vector<Link>;

// `found` lists neighbours by their position in `cells`. Each cell hands out `total`, in shares
// that fall with the root of the rank. Mutual neighbours get one link, with both shares. A link
// that is longer than its target's own fades by their squared lengths' ratio to the power `fading`.
Links link_neighbours(const Nearest& found, const Indices& cells, float total, float fading) {
    constexpr float kTiny = 1e-9F;
    const IndexMatrix& near = found.index;
    const size_t k = near.n_rows;
    const Vector share = total * arma::normalise(1 / arma::sqrt(arma::regspace<Vector>(1, k)), 1);
    Links links;
    links.reserve(near.n_elem);
    for (uint32_t j = 0; j < near.n_cols; ++j) {
        for (size_t i = 0; i < k; ++i) {
            const uint32_t other = near.at(i, j), *theirs = near.colptr(other);
            const auto back = static_cast<size_t>(std::find(theirs, theirs + k, j) - theirs);
            if (back < k && other < j) continue;
            const float ratio =
                (found.distance.at(k - 1, other) + kTiny) / (found.distance.at(i, j) + kTiny);
            const float weight = back < k ? share[i] + share[back]
                                          : share[i] * std::pow(std::min(ratio, 1.0F), fading);
            links.push_back({cells[j], cells[other], weight});
        }
    }
    float sum = 0;
    for (const Link& link : links) sum += link.weight;
    for (Link& link : links) link.weight *= total * static_cast<float>(near.n_cols) / sum;
    return links;
}

Sparse symmetric_graph(const std::vector<Links>& parts, size_t n) {
    const auto both_ways = [&](const auto& visit) {
        for (const Links& links : parts) {
            for (const Link& link : links) {
                visit(link.from, link.to, link.weight);
                visit(link.to, link.from, link.weight);
            }
        }
    };
    Sparse graph{n, std::vector<size_t>(n + 1), {}, {}};
    both_ways([&](uint32_t cell, uint32_t, float) { ++graph.start[cell + 1]; });
    graph.allocate_from_lengths();
    std::vector<size_t> next = graph.start;
    both_ways([&](uint32_t cell, uint32_t other, float weight) {
        graph.index[next[cell]] = other;
        graph.value[next[cell]++] = weight / 2;
    });
    return graph;
}

}  // namespace

Sparse multiscale_affinities(const Nearest& near, float near_weight, const Matrix& outline) {
    const size_t n = outline.n_cols;
    std::vector<Indices> groups;
    size_t n_scales = 0;
    for (size_t size = kFold * kFold; size * kFold <= n; size *= kFold, ++n_scales) {
        for (Indices& group : random_groups(n, size, subkey(0, size))) {
            groups.push_back(std::move(group));
        }
    }
    std::vector<Links> parts(groups.size());
    parallel_for(groups.size(), [&](size_t g) {
        parts[g] = link_neighbours(find_nearest(columns_of(outline, groups[g]), kFold), groups[g],
                                   kWideShare / static_cast<float>(n_scales), kFading);
    });
    const float near_total = near_weight * (n_scales > 0 ? 1 - kWideShare : 1);
    parts.push_back(link_neighbours(near, first_indices(n), near_total, 0));
    return symmetric_graph(parts, n);
}

std::vector<Indices> random_groups(size_t n, size_t size, uint32_t key) {
    const Indices order = permutation(n, key);
    std::vector<Indices> groups(std::max<size_t>(n / size, 1));
    for (size_t g = 0; g < groups.size(); ++g) {
        groups[g].assign(order.data() + g * n / groups.size(),
                         order.data() + (g + 1) * n / groups.size());
    }
    return groups;
}

}  // namespace vasc
