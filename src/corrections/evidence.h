// What the data say of a batch variable before any cell is moved.
#pragma once

#include "corrections/options.h"

namespace vasc {

// Each batch's scores, components x cells.
using Batches = std::vector<Matrix>;

// For each batch, the first of the batches that it may be merged with. Two batches are linked if
// the gap between their means is small, or if their cells vary along the same axes. Without either,
// nothing tells a batch effect from two different types. `labels` is empty, or holds
// each batch's, as in Design; variation between the same labels counts as shared.
Indices link_batches(const Batches& batches, const std::vector<Indices>& labels, const MixtureOptions& options);

// Components x batches: the least shifts that differences in composition cannot explain. By entropy
// balancing, each batch's cells are reweighted until the batches' means come no closer.
Matrix least_shifts(const Batches& batches, size_t rounds);

}  // namespace vasc
