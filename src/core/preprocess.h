// From users' values to the model's.
#pragma once

#include "core/input.h"
#include "core/sparse.h"

namespace vasc {

// What one look at the raw values shows.
struct Survey {
    std::vector<double> total;   // for each cell, over the rows that count toward depth
    std::vector<double> chosen;  // for each cell, over the model's genes
    std::vector<double> print;   // for each cell, a sum that also depends on where values lie
    std::vector<int> bad_row;    // for each cell, its first negative or non-finite row, or -1
    std::vector<int> expressed;  // for each row, whether any cell has it
    double largest = 0;
    bool whole = true;  // whether all values are whole numbers
};

Survey survey(const Input& input);

// The factor that brings a cell to the model's depth.
double depth_factor(const RawCell& cell, const Input& input);

struct Prepared {
    Sparse x;     // genes x cells: log2(1 + value), over the cell's largest
    Vector peak;  // that largest
    Vector norm;  // the length of each column of x
};

Prepared prepare(const Input& input);

}  // namespace vasc
