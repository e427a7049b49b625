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
    Affine joined;            // from both views
    Affine turned;            // a rotation, so that the widest direction comes first

    bool empty() const { return joined.weight.empty(); }
    VASC_SAVED(decoded, scored, scored_weight, joined, turned)
};

struct SpaceOptions {
    size_t n_dimensions = 0;
    float evening = 0;      // each view's components are divided by their variance to this power
    float noise_share = 0;  // of a component's noise, the share by which it is shrunk
    float whitening =
        0;  // directions are divided by their variance between neighbours to this power
    float scored_weight = 0;
};

// Dimensions x cells.
Matrix apply(const LatentSpace& space, const Matrix& hidden, const Matrix& scores);

// `gene_weights` is the output layer, hidden x genes, and `information` says how much a change in
// each gene's logit shows in its counts. `hidden` and `scores` are the training cells', in random
// order.
LatentSpace fit_latent_space(const Matrix& gene_weights, const Vector& information,
                             const Matrix& hidden, const Matrix& scores,
                             const SpaceOptions& options);

}  // namespace vasc
