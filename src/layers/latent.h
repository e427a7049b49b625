// Between encoder and decoder: the sampled point and the KL term.
#pragma once

#include "core/matrix.h"

namespace vasc {

// The log-variance is 1, the softplus of the encoder's output, or that output itself.
enum class Variance { kFixed, kSoftplus, kFree };

class Latent {
  public:
    Latent(size_t n_latent, Variance variance, float kl_weight, size_t capacity);

    // Standard normal draws, dimensions x cells, which the caller fills before each forward().
    Matrix& noise() { return noise_; }
    // Samples the decoder's input from the encoder's output. Returns these cells' part of the KL
    // term, which is a mean over `n_cells`.
    double forward(const Matrix& head, Range cells, size_t n_cells, Matrix& point);
    // The KL term's gradient, and the one that came back through the decoder.
    void backward(const Matrix& head, const Matrix& point_gradient, Range cells, size_t n_cells,
                  Matrix& head_gradient) const;

  private:
    float log_variance(const float* head, size_t dimension) const;

    Variance variance_;
    float kl_weight_;
    Matrix noise_, spread_;
};

}  // namespace vasc
