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
    bool logged = false;    // the values are the model's logs already
    double log_base = 0;  // the values are logs in this base, to be undone first; 0 if they are not
    // The share of a typical cell's total that lies in these rows, where others were not measured.
    double measured_share = 1;
    double depth = 0;  // the total that cells are scaled to before the log; 0 for none
};

}  // namespace vasc
