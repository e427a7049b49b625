// The novelty of a cell alone. It has too few molecules to be judged gene by gene, so it is judged
// by its gap: the log of its mean distance to the nearest training cells.
#pragma once

#include "model/model.h"

namespace vasc {

// Noise widens the gap in shallow cells, and types differ in what is usual for them. So a gap is
// levelled by its cell's depth and its neighbours' own gaps.
struct UsualGaps {
    Vector own;                    // of each training cell
    float slope = 0;               // on the log of a cell's molecules
    float centre = 0, spread = 1;  // of the training cells' levelled gaps
};

// `molecules` are the training cells'.
UsualGaps usual_gaps(const Model& model, const Vector& molecules);

// In robust standard deviations above the training cells. `measured_share` is as in Input.
Vector score_gaps(const Model& model, const UsualGaps& usual, const Placed& cells,
                  double measured_share);

}  // namespace vasc
