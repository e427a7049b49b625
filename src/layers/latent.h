// Between encoder and decoder: the mean, the sampled point and the KL term.
#pragma once

#include "core/backend.h"

namespace vasc {

class Latent {
  public:
    Latent(const Options& options, size_t capacity);

    // Samples the decoder's input from the encoder's output. Returns the KL term.
    double forward(const Matrix& head, Range decoded, const Minibatch& batch, Matrix& point);
    // Adds the KL term's gradient, and the one that came back through the decoder.
    void backward(const Matrix& head, const Matrix& point_gradient, Range decoded,
                  const Minibatch& batch, Matrix& head_gradient) const;

  private:
    float log_variance(const Matrix& head, size_t dimension, size_t slot) const;

    const Options& options_;
    Matrix offset_;  // the sampled point less the mean
};

}  // namespace vasc
