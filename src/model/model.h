// A fitted model, and what it computes.
#pragma once

#include "analysis/batches.h"
#include "layers/network.h"
#include "linalg/pca.h"

namespace vasc {

struct Model {
    Network network;
    Components components;           // empty where the first layer is trained
    std::vector<BatchShift> shifts;  // one for each batch
    size_t n_latent = 0;
    float latent_scale = 1;
    bool zero_inflation = true;
    float temperature = 1;

    bool solved_input() const { return !components.axes.empty(); }
    size_t n_genes() const { return network.output.weight.n_cols; }
    size_t n_batches() const { return network.decoder.front().weight.n_cols - n_latent; }
    bool takes_batches() const { return n_batches() > 0 || !shifts.empty(); }
};

// Throws unless all shapes fit together, so that no altered model can reach a kernel.
void check_shapes(const Model& model);

// The trained first layer's output.
Matrix gene_layer(const Model& model, const Sparse& x);

// The first layer's output: with a solved one, scores with batch differences removed.
Matrix first_layer(const Model& model, const Prepared& cells, const Indices& batch);

// From the first layer's output to the map, latent x cells.
Matrix encode(const Model& model, Matrix x);

// The last hidden layer at points of the map. A batch that the decoder was not trained on is
// decoded as the average of those that it was.
Matrix decode_hidden(const Model& model, const Matrix& points, const Indices& batch);

enum class Decoded { kValue, kDropout };

// Chosen genes x points. Values are on the training scale, from 0 to 1.
Matrix decode(const Model& model, const Matrix& points, const Indices& batch, const Indices& genes,
              Decoded what);

// Turns and centres the map without changing the model otherwise: the widest direction comes
// first, and each axis rises with the component that it follows most closely.
void orient(Model& model, const Matrix& scores);

}  // namespace vasc
