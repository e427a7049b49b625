// Principal components. Each points toward its longer tail, and no seed changes them.
#pragma once

#include <functional>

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

// Refuses cells that are all the same.
Pca fit_pca(const ScaledSparse& x, size_t rank);

// Takes out of centred rows over the cells whatever the components are not to explain.
using Residual = std::function<void(Matrix&)>;

Pca find_components(const ScaledSparse& x, size_t rank, int most_passes, const Residual& residual);

// The next number of rows that fills whole vectors.
size_t padded_rows(size_t n);

// For points with few rows: the map to their leading, centred scores.
Affine principal_axes(const Matrix& points, size_t rank);

}  // namespace vasc
