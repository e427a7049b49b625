// What the data say of a batch variable before any cell is moved.
#pragma once

#include "corrections/options.h"

namespace vasc {

struct Batch {
    size_t level = 0;
    Indices cells;
    Matrix scores;
};

// Of the cells of all these batches.
Vector shares_of(const std::vector<Batch>& batches);

// For each batch, the first of the batches that it may be merged with. Two batches are linked if
// the gap between their means is small, or if their cells vary along the same axes or between the
// same `labels`. Without any of these, nothing tells a batch effect from two different types.
Indices link_batches(const std::vector<Batch>& batches, const Indices& labels,
                     const MixtureOptions& options);

// Components x batches: the least shifts that differences in composition cannot explain. By entropy
// balancing, each batch's cells are reweighted until the batches' means come no closer.
Matrix least_shifts(const std::vector<Batch>& batches, size_t rounds);

}  // namespace vasc
