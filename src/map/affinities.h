// Which cells attract each other on the map, at every scale.
#pragma once

#include "core/sparse.h"
#include "linalg/nearest.h"

namespace vasc {

// Cells x cells and symmetric, with unsorted columns. As in multi-scale SNE (Lee et al. 2015), it
// adds up neighbourhoods of growing size. The finest is `near`, whose weights are multiplied by
// `near_weight`. The wider ones are among the columns of `outline`. At a `near_weight` of 1, a
// cell's weights add up to 1 on average.
Sparse multiscale_affinities(const Nearest& near, float near_weight, const Matrix& outline);

// Deals the numbers below `n` into equal groups of at least `size`, or into one.
std::vector<Indices> random_groups(size_t n, size_t size, uint32_t key);

}  // namespace vasc
