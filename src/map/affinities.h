// Which cells attract each other on the map, at every scale.
#pragma once

#include "core/sparse.h"
#include "linalg/nearest.h"

namespace vasc {

// Cells x cells and symmetric, with unsorted columns. As in multi-scale SNE (Lee et al. 2015), it
// adds up neighbourhoods of growing size. The finest is `near`, whose links weigh `near_weight` / 2
// for each cell. The others are among the columns of `outline`, and weigh 1 / 2 together.
Sparse multiscale_affinities(const Nearest& near, float near_weight, const Matrix& outline);

// Deals the numbers below `n` into equal groups of at least `size`, or into one.
std::vector<Indices> random_groups(size_t n, size_t size, uint32_t key);

}  // namespace vasc
