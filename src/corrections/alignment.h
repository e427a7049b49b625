// Lays one batch over others, as far as the types that they share give evidence for it.
#pragma once

#include "corrections/landmarks.h"

namespace vasc {

// A smooth displacement of one batch. No landmarks means no movement.
struct BatchShift {
    Landmarks landmarks;
    Matrix moves;  // components x landmarks
    VASC_SAVED(landmarks, moves)
};

struct Alignment {
    BatchShift shift;
    float evidence =
        0;  // from 0 to 1, that the two have types in common; the shift is scaled by it
    float distance = 0;  // of the usual move, in radii of the reference's groups of like cells
    Vector support;      // for each landmark, from 0 to 1: how well its cells found partners
};

// Both are components x cells.
Alignment align(const Matrix& reference, const Matrix& cells);

}  // namespace vasc
