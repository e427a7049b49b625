// A rough k-means, for where groups of like cells are needed and their exact bounds do not matter.
#pragma once

#include "core/matrix.h"

namespace vasc {

struct Clusters {
    Matrix centres;  // in columns; none is without cells
    Indices home;    // for each point
    Vector sizes;
    float spread = 0;  // the mean squared distance from a point to its centre
};

// At most `k` clusters of the columns. No seed changes them.
Clusters find_clusters(const Matrix& points, size_t k);

}  // namespace vasc
