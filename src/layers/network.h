// The trained weights, and the optimiser's state of the same shape.
#pragma once

#include "linalg/product.h"

namespace vasc {

using Layer = Affine;

// A layer that is wider than the one before it also reads the leading inputs of its stack.
struct Network {
    // The last layer gives the mean and, if it is learned, the variance below it.
    std::vector<Layer> encoder;
    // The first layer reads the latent point, and then any batches and covariates.
    std::vector<Layer> decoder;
    // Stored transposed, inputs x genes, so that a gene's weights lie together.
    Layer output;
    Vector likelihood;  // its own parameters, if it has any

    // Encoder, decoder, output.
    std::vector<Layer*> layers();
    std::vector<const Layer*> layers() const;
    VASC_SAVED(encoder, decoder, output, likelihood)
};

struct Weights {
    Network value;
    Network square;  // running mean of squared gradients
    Network mean;    // running mean of gradients; a layer without momentum has empty matrices
    VASC_SAVED(value, square, mean)
};

Layer zero_layer(size_t n_outputs, size_t n_inputs);
std::vector<Layer> zero_layers(size_t n_inputs, const std::vector<size_t>& widths);

// As many layers as `network` has, all empty.
Network empty_like(const Network& network);

// Glorot-uniform, for the layer with this place in its network.
void randomise(Layer& layer, uint32_t seed, size_t place);

bool same_shape(const Network& a, const Network& b);

}  // namespace vasc
