// Smooth functions of a cell's scores: blends of the values at nearby landmarks. A cell needs no
// other cell for them.
#pragma once

#include "linalg/clusters.h"

namespace vasc {

struct Landmarks {
    Matrix places;    // components x landmarks
    float width = 1;  // of the blend, as a squared distance
    VASC_SAVED(places, width)
};

Landmarks landmarks_at(const Clusters& clusters);

// Landmarks x cells; each column sums to 1.
Matrix blend(const Landmarks& landmarks, const Matrix& scores);

}  // namespace vasc
