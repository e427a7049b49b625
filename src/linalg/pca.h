// The solved first layer: principal components of cells scaled to unit length.
#pragma once

#include "core/preprocess.h"

namespace vasc {

struct Components {
    // Components x genes, widest first, scaled so that the scores have a fixed total variance.
    // Zero rows pad it to whole vectors.
    Matrix axes;
    Vector centre;  // subtracted from the scores; one for each component
};

struct Pca {
    Components components;
    Vector squares;  // each component's sum of squares over the cells, before that scaling
    float scale = 0;
    Matrix scores;  // what project() gives for these cells
};

// `by_gene` is the transpose of `cells.x`. The start is fixed, so no seed changes the result.
Pca fit_pca(const Prepared& cells, const Sparse& by_gene, size_t rank);

// Components x cells. A cell's scores depend on no other cell.
Matrix project(const Components& components, const Prepared& cells);

}  // namespace vasc
