#include "core/sparse.h"

#include <numeric>

#include "core/parallel.h"

namespace vasc {

void Sparse::allocate_from_lengths() {
    std::partial_sum(start.begin(), start.end(), start.begin());
    if (start.back() <= index.n_elem) return;
    index.set_size(start.back());
    value.set_size(start.back());
}

void transpose(const Sparse& x, const Indices& columns, Sparse& out) {
    // A band of rows at a time, so that the columns being filled stay in cache.
    constexpr size_t kBand = 1024;
    const auto visit = [&](Range rows, const auto& take) {
        for (size_t j = 0; j < columns.size(); ++j) {
            const simd::Entries e = x.column(columns[j]);
            size_t i = std::lower_bound(e.index, e.index + e.size, rows.begin) - e.index;
            for (; i < e.size && e.index[i] < rows.end; ++i) take(e.index[i], j, e.value[i]);
        }
    };
    out.n_rows = columns.size();
    out.start.assign(x.n_rows + 1, 0);
    parallel_ranges(x.n_rows, kBand, [&](Range rows) {
        visit(rows, [&](size_t row, size_t, float) { ++out.start[row + 1]; });
    });
    out.allocate_from_lengths();
    std::vector<size_t> next = out.start;
    parallel_ranges(x.n_rows, kBand, [&](Range rows) {
        visit(rows, [&](size_t row, size_t j, float value) {
            const size_t at = next[row]++;
            out.index[at] = static_cast<uint32_t>(j);
            out.value[at] = value;
        });
    });
}

Indices evenly_spaced(size_t n, size_t most) {
    Indices some(std::min(n, most));
    for (size_t i = 0; i < some.size(); ++i) some[i] = static_cast<uint32_t>(i * n / some.size());
    return some;
}

Indices first_indices(size_t n) {
    Indices all(n);
    std::iota(all.begin(), all.end(), 0);
    return all;
}

std::vector<Indices> members_of(const Indices& home, size_t n_groups) {
    std::vector<Indices> members(n_groups);
    for (uint32_t j = 0; j < home.size(); ++j) members[home[j]].push_back(j);
    return members;
}

}  // namespace vasc
