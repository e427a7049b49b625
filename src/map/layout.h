// From a latent space to a map. Cells are drawn to their neighbours, push each other away, and are
// held loosely to a start that keeps their distances.
#pragma once

#include "core/matrix.h"

namespace vasc {

struct LayoutOptions {
    size_t n_dimensions = 0;
    size_t n_neighbours = 0;
    float neighbour_weight = 0, anchor_weight = 0;  // against the repulsion
};

// Dimensions x cells, centred and widest first. `outline` holds the distances to start from. The
// cells must be in random order.
Matrix lay_out(const Matrix& latent, const Matrix& outline, const LayoutOptions& options);

}  // namespace vasc
