// Principal components. Each points toward its longer tail, and no seed changes them.
#pragma once

#include "linalg/product.h"

namespace vasc {

// A genes x cells matrix and its transpose, with a factor for each gene and each cell.
struct ScaledSparse {
    const Sparse &by_cell, &by_gene;
    const Vector &gene_scale, &cell_scale;
};

struct Pca {
    Matrix axes;     // unit rows over the genes, widest first; zero rows pad it to whole vectors
    Vector squares;  // each component's sum of squares over the cells
};

Pca fit_pca(const ScaledSparse& x, size_t rank);

// For points with few rows: the map to their leading, centred scores.
Affine principal_axes(const Matrix& points, size_t rank);

}  // namespace vasc
