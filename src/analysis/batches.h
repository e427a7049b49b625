// Removes batch differences from component scores.
#pragma once

#include "core/matrix.h"

namespace vasc {

// A smooth displacement of one batch: each cell moves by a blend of its nearby landmarks' shifts,
// so it needs no other cell. No landmarks means no movement.
struct BatchShift {
    Matrix landmarks, shifts;  // components x landmarks
    float width = 1;           // of the blend, as a squared distance
};

// The shift that lays `cells` over those of `everything` that are like them.
BatchShift fit_shift(const Matrix& everything, const Matrix& cells);

// One shift for each batch: the largest stays, and the others join it in order of size.
std::vector<BatchShift> fit_shifts(const Matrix& scores, const Indices& batch, size_t n_batches);

void apply_shifts(const std::vector<BatchShift>& shifts, const Indices& batch, Matrix& scores);

}  // namespace vasc
