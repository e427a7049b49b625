#include "statistics/groups.h"

#include "core/parallel.h"
#include "core/sparse.h"
#include "linalg/nearest.h"
#include "linalg/product.h"

namespace vasc {
namespace {

// The moments of a group of points.
struct Cloud {
    double size = 0;
    arma::vec centre;
    arma::mat scatter;

    explicit Cloud(Matrix points) : size(static_cast<double>(points.n_cols)) {
        const Vector mean = arma::mean(points, 1);
        points.each_col() -= mean;
        centre = arma::conv_to<arma::vec>::from(mean);
        scatter = arma::conv_to<arma::mat>::from(times(points, Matrix(points.t())));
    }

    void absorb(Cloud& other) {
        const arma::vec gap = other.centre - centre;
        const double share = other.size / (size + other.size);
        scatter += other.scatter + size * share * gap * gap.t();
        centre += share * gap;
        size += std::exchange(other.size, 0);
    }
};

// A few cells in many dimensions always look apart, so the distance loses what chance adds to it.
double separation(const Cloud& a, const Cloud& b) {
    if (a.size == 0 || b.size == 0) return INFINITY;
    const arma::vec gap = a.centre - b.centre;
    if (gap.is_zero()) return 0;
    const arma::mat pooled = (a.scatter + b.scatter) / std::max(1.0, a.size + b.size - 2);
    const double chance = arma::trace(pooled) * (1 / a.size + 1 / b.size);
    return (arma::dot(gap, gap) - chance) / std::sqrt(std::abs(arma::dot(gap, pooled * gap)));
}

}  // namespace

Links shared_neighbours(const Matrix& points, size_t k) {
    const size_t n = points.n_cols;
    IndexMatrix near = find_nearest(points, k - 1).index;
    near.insert_rows(0, arma::regspace<arma::Row<uint32_t>>(0, n - 1));
    k = near.n_rows;
    parallel_each(n, 256, [&](size_t j) { std::sort(near.begin_col(j), near.end_col(j)); });
    Links links;
    Indices shared(k);
    for (uint32_t j = 0; j < n; ++j) {
        for (const uint32_t i : near.unsafe_col(j)) {
            // A link that both ends ask for is made once.
            if (i <= j && std::binary_search(near.begin_col(i), near.end_col(i), j)) continue;
            const auto both = static_cast<double>(
                std::set_intersection(near.begin_col(i), near.end_col(i), near.begin_col(j),
                                      near.end_col(j), shared.begin()) -
                shared.begin());
            links.ends.insert(links.ends.end(), {i, j});
            links.weight.push_back(both / (2 * static_cast<double>(k) - both));
        }
    }
    return links;
}

Indices join_close(const Matrix& points, const Indices& groups, double least) {
    std::vector<Indices> members =
        members_of(groups, *std::max_element(groups.begin(), groups.end()) + 1);
    members.erase(std::remove(members.begin(), members.end(), Indices()), members.end());
    const size_t n = members.size();
    std::vector<Cloud> clouds;
    clouds.reserve(n);
    arma::mat apart(n, n, arma::fill::value(INFINITY));
    const auto measure = [&](size_t a) {
        for (size_t b = 0; b < clouds.size(); ++b) {
            if (b != a) apart(a, b) = apart(b, a) = separation(clouds[a], clouds[b]);
        }
    };
    for (const Indices& own : members) {
        clouds.emplace_back(columns_of(points, own));
        measure(clouds.size() - 1);
    }
    for (size_t at = apart.index_min(); apart[at] < least; at = apart.index_min()) {
        const size_t a = at / n, b = at % n;
        clouds[a].absorb(clouds[b]);
        members[a].insert(members[a].end(), members[b].begin(), members[b].end());
        members[b].clear();
        measure(a);
        measure(b);
    }
    Indices out(groups.size());
    uint32_t next = 0;
    for (const Indices& own : members) {
        for (const uint32_t j : own) out[j] = next;
        if (!own.empty()) ++next;
    }
    return out;
}

}  // namespace vasc
