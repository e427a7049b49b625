// A fitted model, and what it computes. It is data alone: a part that is empty is passed over.
#pragma once

#include "core/preprocess.h"
#include "corrections/corrections.h"
#include "labels/options.h"
#include "map/atlas.h"
#include "model/latent_space.h"
#include "model/readout.h"

namespace vasc {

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
    VASC_SAVED(depth, first, corrections, network, n_latent, design, readout, space, atlas,
               reference, inflation, novelty)
};

// What the decoder needs of cells, one in each column.
struct Codes {
    Matrix points;  // the encoder's means
    Matrix sizes;   // as in Prepared
    VASC_SAVED(points, sizes)
};

struct Placed {
    Matrix scores;  // the first layer's output, corrected
    Codes codes;
    Matrix latent, map;
};

// Throws unless all shapes fit together, so that no altered model can reach a kernel.
void check_shapes(const Model& model);

Matrix corrected_scores(const Model& model, const Prepared& cells, const Design& design);

// Multiplies each component by its spread in the training cells, since narrow ones are mostly
// noise, or set single samples apart.
Matrix weighed(const Model& model, const Matrix& scores);

// The scores that training cells would have as new ones, whose own noise has not shaped the axes.
Matrix deflated(const Model& model, const Matrix& scores);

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
