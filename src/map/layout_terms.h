// The terms of the loss that act on the map directly.
//
// neighbour  With K = 1 / (1 + sharpness * squared distance), each cell adds
//            log(the sum of K over the other cells) - attraction * log(K to its partner).
//            A coarse scale with strong attraction forms groups; a fine one orders them inside.
// distance   Half the squared difference between two cells' distance on the map and in the outline.
// anchor     Half the squared distance from a cell to its starting place.
#pragma once

#include "core/backend.h"

namespace vasc {

class LayoutTerms {
  public:
    // `means` is cells x latent. Adds the terms to `loss`, and returns their gradient in the means,
    // latent x cells.
    const Matrix& evaluate(const Matrix& means, const TrainingSet& set, const Minibatch& batch,
                           Loss& loss);

  private:
    struct Scale {
        float sharpness, attraction;
    };

    // Each returns its mean over the cells, times `weight`.
    double add_neighbour_term(const Matrix& means, Scale scale, float weight);
    double add_distance_term(const Matrix& means, const Matrix& outline, const Indices& cells,
                             float weight);
    double add_anchor_term(const Matrix& means, const Matrix& anchors, const Indices& cells,
                           float weight);

    Matrix affinity_;  // cells x cells
    Matrix gradient_;
};

}  // namespace vasc
