// The first layer of a fitted model, whether it was trained or solved.
#pragma once

#include "layers/network.h"

namespace vasc {

// The means, over cells, of each gene's input and of its square.
struct GeneMoments {
    Vector mean, square;
    VASC_SAVED(mean, square)
};

// `cell_scale` multiplies each cell's values.
GeneMoments gene_moments(const Sparse& by_gene, const Vector& cell_scale);

struct FirstLayer {
    // The weight may have more rows than the bias; they are zero, and pad it to whole vectors.
    Layer layer;
    // If not empty, a cell is first divided by its length, in which genes have these weights.
    Vector gene_scale;
    GeneMoments moments;  // of the training cells, after that division

    size_t n_genes() const { return layer.weight.n_cols; }
    size_t n_outputs() const { return layer.bias.n_elem; }
    VASC_SAVED(layer, gene_scale, moments)
};

struct Solved {
    FirstLayer first;
    Vector squares;  // each component's sum of squares over the cells, before it is scaled
};

// Principal components of cells at unit length, scaled to a total variance.
Solved solve_first_layer(const Sparse& by_cell, const Sparse& by_gene, const Vector& gene_scale,
                         size_t rank, float variance);

// One over each cell's length; all 1 if `gene_scale` is empty.
Vector inverse_lengths(const Sparse& x, const Vector& gene_scale);

// Outputs x cells. A cell's outputs depend on no other cell.
Matrix apply(const FirstLayer& first, const Sparse& x);

// The cells on their own principal axes, roughly, with the genes weighed as in `first`. It has no
// rows if they are all alike.
Matrix own_scores(const FirstLayer& first, const Sparse& x, size_t rank);

// The share of the layer's information that lies in each gene.
Vector gene_information(const FirstLayer& first);

// The layer for data in which these genes were not measured. It gives the outputs that explain the
// other genes best, by least squares.
FirstLayer without_genes(const FirstLayer& first, const Indices& absent);

}  // namespace vasc
