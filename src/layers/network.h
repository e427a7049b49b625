// The trained weights, and the optimiser's state of the same shape.
#pragma once

#include "core/matrix.h"
#include "core/options.h"

namespace vasc {

struct Layer {
    Matrix weight;  // outputs x inputs
    Vector bias;
};

struct Network {
    // The last layer gives the mean and, if it is learned, the variance below it.
    std::vector<Layer> encoder;
    // The first layer reads the latent point and then one indicator for each batch, if any.
    std::vector<Layer> decoder;
    // Stored transposed, inputs x genes, so that a gene's weights lie together.
    Layer output;

    // Encoder, decoder, output.
    std::vector<Layer*> layers();
    std::vector<const Layer*> layers() const;
};

struct Weights {
    Network value;
    Network square;  // running mean of squared gradients
    Network mean;    // running mean of gradients; its matrices are empty under RMSprop
};

// Glorot-uniform weights, zero biases and a zero optimiser state.
Weights initial_weights(const Options& options, size_t n_inputs, size_t n_genes, size_t n_batches);

bool same_shape(const Network& a, const Network& b);

}  // namespace vasc
