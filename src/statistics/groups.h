// What clustering needs besides the search for communities: the graph, and a test of its cuts.
#pragma once

#include "core/matrix.h"

namespace vasc {

struct Links {
    Indices ends;  // two points for each link
    std::vector<double> weight;
};

// Links each column to its nearest, by the Jaccard index of their neighbourhoods of k points. A
// point is one of its own neighbourhood.
Links shared_neighbours(const Matrix& points, size_t k);

// Joins the two least separated groups until all are at least `least` apart, and numbers the groups
// from 0 without gaps. Separation is the distance between two centres over the groups'
// pooled standard deviation in that direction.
Indices join_close(const Matrix& points, const Indices& groups, double least);

}  // namespace vasc
