// Pseudo-time as the geodesic distance from the first cells, as in Wanderlust (Bendall et al.
// 2014).
#pragma once

#include "model/model.h"

namespace vasc {

// From 0 to 1 for each column of `latent`, among which are the `roots`. Paths run among the
// training cells, and any cell gets its time from its neighbours there, as it gets its place.
Vector pseudotime(const Model& model, const Matrix& latent, const Indices& roots);

}  // namespace vasc
