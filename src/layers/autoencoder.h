// Encoder, sampled point, decoder and output layer: one training step, shared among threads.
#pragma once

#include <functional>

#include "layers/dense_stack.h"
#include "layers/latent.h"
#include "layers/output_layer.h"

namespace vasc {

class Autoencoder {
  public:
    // Where a recipe puts a run of the minibatch's cells, one in each column.
    struct Inputs {
        Matrix& encoder;
        Matrix& noise;    // standard normal, for the sampled point
        Matrix& decoder;  // the rows below the sampled point
    };
    using Feed = std::function<void(Range cells, const Inputs& inputs)>;

    struct Shape {
        size_t first_layer;  // the encoder's layers before this one are the recipe's to train
        size_t n_genes;      // that a step decodes
        size_t capacity;     // in cells
    };

    struct Result {
        OutputSums output;
        double kl;
    };

    Autoencoder(Weights& weights, Latent latent, Shape shape);

    // Updates the dense layers by `rule`, and the output layer as `output` says.
    Result step(const Feed& feed, const OutputStep& output, const simd::UpdateRule& rule);

    // After a step, where the recipe trains a layer before the encoder.
    const Matrix& input_gradient() { return encoder_.input_gradient(); }

  private:
    bool needs_input_gradient_;
    DenseStack encoder_;
    Latent latent_;
    DenseStack decoder_;
    OutputLayer output_;
};

}  // namespace vasc
