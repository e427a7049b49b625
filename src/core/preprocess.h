// From users' values to the model's.
#pragma once

#include "core/input.h"
#include "core/sparse.h"

namespace vasc {

// What one look at the raw values shows.
struct Survey {
    std::vector<double> total;        // for each cell, over the rows that count toward depth
    std::vector<double> chosen;       // for each cell, over the model's genes
    std::vector<double> fingerprint;  // for each cell, a sum that also depends on where values lie
    std::vector<int> bad_row;         // for each cell, its first negative or non-finite row, or -1
    std::vector<int> expressed;       // for each row, whether any cell has it
    double largest = 0;
    bool whole = true;  // whether all values are whole numbers
};

Survey survey(const Input& input);

// A cell's values with any log undone, which `space` then holds.
RawCell amounts_of(const Input& input, size_t cell, std::vector<double>& space);

// A cell's total, from the rows that count toward depth, and the same in molecules, so that it does
// not matter what the cell has been scaled by.
struct Depth {
    double total = 0, molecules = 0;
    size_t n_modelled = 0;  // the model's genes that the cell has
};

std::vector<Depth> depths_of(const Input& input);

// Rows x groups: the sums over each group's cells. A cell is first scaled to as many molecules as
// it has genes, which is the fewest that it can have, whatever its unit.
arma::mat tally(const Input& input, const Indices& groups, size_t n_groups);

// The rows of Prepared::sizes.
enum Size { kPeak, kTotal, kMolecules, kSizes };

inline Vector size_of(const Matrix& sizes, Size which) { return row_of(sizes, which); }

struct Prepared {
    Sparse x;      // genes x cells: log2(1 + value at the input's depth), over the cell's peak
    Matrix sizes;  // for each cell its peak, the largest of those logs, and its Depth
};

Prepared prepare(const Input& input);
Prepared prepare(const Input& input, const std::vector<Depth>& depths);

}  // namespace vasc
