// Pseudo-time as the geodesic distance from the first cells, as in Wanderlust (Bendall et al.
// 2014).
#pragma once

#include "model/model.h"

namespace vasc {

// The length of the shortest path from any of the `roots`, over links between each point and its
// `k` nearest. Where no path leads on, the shortest gap to the remaining points becomes a link.
// A link counts by its squared length, as in the Fermat distance (Groisman et al. 2022), so that a
// path through the stages in between beats a leap across them.
Vector geodesic_distances(const Matrix& points, size_t k, const Indices& roots);

// From 0 to 1 for each column of `latent`, among which are the `roots`. Paths run among the
// training cells, and any cell gets its time from its neighbours there, as it gets its place.
Vector pseudotime(const Model& model, const Matrix& latent, const Indices& roots);

}  // namespace vasc
