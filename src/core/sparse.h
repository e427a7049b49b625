// Compressed sparse columns of floats, with 64-bit offsets.
#pragma once

#include "core/matrix.h"
#include "simd/kernels.h"

namespace vasc {

struct Sparse {
    size_t n_rows = 0;
    std::vector<size_t> start{0};
    arma::Col<uint32_t> index;  // increasing within a column
    Vector value;

    size_t n_cols() const { return start.size() - 1; }

    simd::Entries column(size_t j) const {
        return {index.memptr() + start[j], value.memptr() + start[j], start[j + 1] - start[j]};
    }

    // Takes the columns' lengths from start[1], start[2], ... and makes room for the entries.
    void allocate_from_lengths();
};

// The transpose of the chosen columns, into `out`, whose memory is reused.
void transpose(const Sparse& x, const Indices& columns, Sparse& out);

Indices first_indices(size_t n);

// For each group, the positions at which `home` names it.
std::vector<Indices> members_of(const Indices& home, size_t n_groups);

// At most `most` of the numbers below `n`.
Indices evenly_spaced(size_t n, size_t most);

}  // namespace vasc
