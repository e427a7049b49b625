// Principal components within groups of like cells. PCA of n cells finds a subtype only if its
// cells' summed squared effect exceeds a bound that grows with the root of n (Baik, Ben Arous and
// Peche 2005), so a subtype that is lost in an atlas still stands out in its own class.
#pragma once

#include "corrections/design.h"
#include "layers/first_layer.h"

namespace vasc::fast {

// Adds, after the layer's `n_leading` components, each group's own that stand above its noise, and
// returns their number. Few cells have no groups, and gain nothing.
size_t add_local_components(const Sparse& by_cell, const Design& design, size_t n_leading,
                            Solved& solved);

}  // namespace vasc::fast
