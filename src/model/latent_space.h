// The space that users get. The encoder's means are a poor one, since the prior gives noisy
// directions the width of real ones, so distances are measured through the decoder instead.
#pragma once

#include "linalg/product.h"

namespace vasc {

// Two views of a cell are each brought to unit length, joined, and brought to unit length again.
struct LatentSpace {
    Affine decoded;           // from the decoder's last hidden layer
    Affine scored;            // from the first layer's scores
    float scored_weight = 1;  // against the decoded view
    Affine joined;            // from both views, with the metric
    Affine turned;            // a rotation, so that the widest direction comes first

    bool empty() const { return joined.weight.empty(); }
    VASC_SAVED(decoded, scored, scored_weight, joined, turned)
};

// Dimensions x cells.
Matrix apply(const LatentSpace& space, const Matrix& hidden, const Matrix& scores);

// The training cells, in random order.
struct SpaceCells {
    const Matrix &hidden, &scores;
    const Indices& labels;  // as in Design
};

// `gene_weights` is the output layer, hidden x genes, and `information` says how much a change in
// each gene's logit shows in its counts.
LatentSpace fit_latent_space(const Matrix& gene_weights, const Vector& information,
                             const SpaceCells& cells, size_t n_dimensions);

}  // namespace vasc
