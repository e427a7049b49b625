// Users' cells as R holds them, viewed in place.
#pragma once

#include "core/matrix.h"

namespace vasc {

struct RawCell {
    const int* row;  // increasing
    const double* value;
    size_t size;
};

// What a row of the input is to the model, where it is not one of its genes.
enum Role : int {
    kSilent = -1,   // chosen, but zero in every training cell
    kUnused = -2,   // left out by the user; still counts toward a cell's depth
    kUnknown = -3,  // absent from the training data
};

struct Input {
    std::vector<RawCell> cells;
    std::vector<int> role;  // for each row, a gene of the model or a Role
    size_t n_genes = 0;     // of the model
    bool logged = false;
    double depth = 0;  // the total that cells are scaled to before the log; 0 for none
};

}  // namespace vasc
