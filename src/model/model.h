// A fitted model, and what it computes. It is data alone: a part that is empty is passed over.
#pragma once

#include "analysis/corrections.h"
#include "core/preprocess.h"
#include "map/atlas.h"
#include "model/latent_space.h"
#include "model/readout.h"

namespace vasc {

struct NoveltyOptions {
    size_t n_components = 20;  // the leading ones, in which cells are compared
    size_t n_neighbours = 15;  // whose mean is decoded
    size_t n_gap_neighbours = 5;
    float least_share = 0.03F;  // that any gene is expected to have, times the number of genes
};

// In the order in which a cell passes through it.
struct Model {
    double depth = 0;  // as in Input
    FirstLayer first;
    Corrections corrections;
    Network network;  // without the first layer
    size_t n_latent = 0;
    DesignCode design;
    ReadoutData readout;
    LatentSpace space;
    Atlas atlas;
    // The training cells' scores, which new batches are aligned to. Empty if the first layer was
    // trained, since its outputs are then no space to compare cells in.
    Matrix reference;
    Vector inflation;  // the share of each of those scores that a new cell would lack
    NoveltyOptions novelty;

    size_t n_genes() const { return first.n_genes(); }
};

// What the decoder needs of cells, one in each column.
struct Codes {
    Matrix points;  // the encoder's means
    Matrix sizes;   // as in Prepared
};

struct Placed {
    Matrix scores;  // the first layer's output, corrected
    Codes codes;
    Matrix latent, map;
};

// Throws unless all shapes fit together, so that no altered model can reach a kernel.
void check_shapes(const Model& model);

Matrix corrected_scores(const Model& model, const Prepared& cells, const Design& design);

// The encoder's means.
Matrix encode(const Model& model, const Matrix& scores);

Placed place(const Model& model, Matrix scores, Matrix sizes);

// The decoder's last hidden layer, for these cells of the design or, without one, for cells of no
// particular batch and of average covariates.
Matrix decode_hidden(const Model& model, const Matrix& points, const Design& design);
Matrix decode_hidden(const Model& model, const Matrix& points);

enum class Decoded { kExpression, kDropout };

// Writes rows x cells into `out`. `rows` holds a gene for each, or a Role.
void decode(const Model& model, const Codes& codes, const Design& design,
            const std::vector<int>& rows, Decoded what, double* out);

}  // namespace vasc
