// Exact nearest neighbours by matrix products. Training is bounded, so this never gets slow.
#pragma once

#include "core/matrix.h"

namespace vasc {

struct Nearest {
    IndexMatrix index;  // k x queries, nearest first; ties go to the earlier point
    Matrix distance;    // squared
};

// Points are columns. `k` is cut to the number of points.
Nearest find_nearest(const Matrix& points, const Matrix& queries, size_t k);

// The same among the points themselves, leaving each out of its own list.
Nearest find_nearest(const Matrix& points, size_t k);

// For each query, its nearest point.
Indices nearest_of(const Matrix& points, const Matrix& queries);

}  // namespace vasc
