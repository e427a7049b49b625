#include "map/affinities.h"

#include "core/parallel.h"
#include "core/random.h"

namespace vasc {
namespace {

// A cell's nearest few in a random group are a sample of a wide neighbourhood among all cells. The
// groups grow by this factor and give as many links each, and the widest scale holds one in as many
// cells.
constexpr size_t kFold = 5;
// Of the attraction. More keeps a trajectory straighter, and blurs rare types.
constexpr float kWideShare = 0.4F;

struct Link {
    uint32_t from, to;
    float weight;
};
using Links = std::vector<Link>;

// `found` lists neighbours by their position in `cells`, and `weigh(j, i)` is for the i-th of cell
// j. Mutual neighbours get one link of twice the weight. A cell's weights average `total`.
template <class Weigh>
Links link_neighbours(const Nearest& found, const Indices& cells, float total, const Weigh& weigh) {
    const IndexMatrix& near = found.index;
    Links links;
    links.reserve(near.n_elem);
    double sum = 0;
    for (uint32_t j = 0; j < near.n_cols; ++j) {
        for (size_t i = 0; i < near.n_rows; ++i) {
            const uint32_t other = near.at(i, j);
            const bool mutual = std::count(near.begin_col(other), near.end_col(other), j) > 0;
            if (mutual && other < j) continue;
            links.push_back({cells[j], cells[other], (mutual ? 2.0F : 1.0F) * weigh(j, i)});
            sum += links.back().weight;
        }
    }
    for (Link& link : links) link.weight *= static_cast<float>(total * near.n_cols / sum);
    return links;
}

// A link weighs by the neighbours that its ends share, so a rare type holds on to itself.
Links near_links(const Nearest& found, float total) {
    const IndexMatrix& near = found.index;
    Matrix shared(arma::size(near), arma::fill::ones);
    parallel_ranges(near.n_cols, 256, [&](Range cells) {
        std::vector<uint8_t> is_near(near.n_cols);
        for (size_t j = cells.begin; j < cells.end; ++j) {
            for (const uint32_t other : near.col(j)) is_near[other] = 1;
            for (size_t i = 0; i < near.n_rows; ++i) {
                int count = 0;
                for (size_t l = 0; l < near.n_rows; ++l)
                    count += is_near[near.at(l, near.at(i, j))];
                shared.at(i, j) += static_cast<float>(count);
            }
            for (const uint32_t other : near.col(j)) is_near[other] = 0;
        }
    });
    return link_neighbours(found, first_indices(near.n_cols), total,
                           [&](size_t j, size_t i) { return shared.at(i, j); });
}

// A rare type's wide neighbours are of other types, and would draw it in among them. So a link
// fades if it is longer than all of its target's own.
Links wide_links(const Matrix& outline, const Indices& cells, float total) {
    constexpr float kFading = 8, kTiny = 1e-9F;
    const Nearest found = find_nearest(columns_of(outline, cells), kFold);
    return link_neighbours(found, cells, total, [&](size_t j, size_t i) {
        const float longest = found.distance.at(kFold - 1, found.index.at(i, j));
        return std::pow(std::min((longest + kTiny) / (found.distance.at(i, j) + kTiny), 1.0F),
                        kFading);
    });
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
        parts[g] = wide_links(outline, groups[g], kWideShare / static_cast<float>(n_scales));
    });
    const float near_total = near_weight * (n_scales > 0 ? 1 - kWideShare : 1);
    parts.push_back(near_links(near, near_total));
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
