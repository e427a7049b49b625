// Removes batch differences from the first layer's scores.
#pragma once

#include "corrections/alignment.h"

namespace vasc {

// For one variable.
struct BatchCorrection {
    std::vector<BatchShift> shifts;  // for each level
    // Applied to all cells afterwards, unless it is empty. Cells of one batch also differ in how
    // strongly they show its effect, so this narrows the directions in which batches were moved.
    Matrix narrowing;
    VASC_SAVED(shifts, narrowing)
};

// The largest batch stays, and the others join it in order of size.
BatchCorrection fit_batches(const Matrix& scores, const Indices& batch);

// Cells of a batch beyond the last are not shifted.
void correct_batches(const BatchCorrection& correction, const Indices& batch, Matrix& scores);

}  // namespace vasc
