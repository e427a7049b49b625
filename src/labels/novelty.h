// The raw measures behind novelty. R/novelty.R puts them on a scale.
#pragma once

#include "model/model.h"

namespace vasc {

// All are logs.
enum Measure {
    kGap,     // the mean distance to the nearest training cells
    kMisfit,  // the chi-squared divergence of the cell's molecules from what those cells decode to
    kDetected,  // the number of genes with any expression
    kMeasures
};

// Each is measures x cells.
struct Measures {
    Matrix own;
    Matrix nearby;  // the mean over the nearest training cells
};

// For the training cells, in their order. Each is measured as if it were new.
Measures measure_training_cells(const Model& model, const Prepared& cells, const Design& design);

// `training` is the own measures of the training cells.
Measures measure_cells(const Model& model, const Prepared& cells, const Placed& placed,
                       const Design& design, const Matrix& training);

}  // namespace vasc
