// The raw measures behind novelty. R/novelty.R puts them on a scale.
#pragma once

#include "model/model.h"

namespace vasc {

enum Measure {
    kGap,       // mean distance to the nearest training cells
    kMisfit,    // log chi-squared divergence of the cell's molecules from the decoder's shares
    kDetected,  // genes with any expression
    kMeasures
};

// Measures x cells. `reference` holds the training cells' scores or, where the first layer is
// trained, their map.
Matrix measure_cells(const Model& model, const Matrix& reference, const Input& input,
                     const Indices& batch);

// The same for some training cells, each compared with the others only, and without
// `own_share` of its scores. If `thin`, each first
// loses a random share of its molecules, which shows what depth alone does to the gap. Logged
// values cannot be thinned, so they give no cells.
Matrix measure_training_cells(const Model& model, const Matrix& reference, const Input& training,
                              const Indices& batch, const Vector& own_share, bool thin);

}  // namespace vasc
