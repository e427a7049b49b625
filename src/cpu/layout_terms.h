// The terms of the loss that act on the map directly: neighbours, and the starting layout.
#pragma once

#include "core/backend.h"

namespace vasc {

class LayoutTerms {
  public:
    // `means` is cells x latent. Adds both terms to `loss`, and returns their gradient in the
    // means, latent x cells.
    const Matrix& evaluate(const Matrix& means, const TrainingSet& set, const Minibatch& batch,
                           Loss& loss);

  private:
    double add_neighbour_term(const Matrix& means, const Minibatch& batch);
    double add_anchor_term(const Matrix& means, const TrainingSet& set, const Minibatch& batch);

    Matrix affinity_;  // cells x cells
    Matrix gradient_;
};

}  // namespace vasc
