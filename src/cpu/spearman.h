// Spearman correlation of sparse genes with the axes of a map, ties at their mean rank.
#pragma once

#include "core/input.h"

namespace vasc {

// A gene's non-zero values, which must be positive, and the cells that have them.
struct GeneValue {
    double value;
    uint32_t cell;
};

// `ranks` is axes x cells: each axis's ranks, centred and scaled to unit length. Returns axes x
// genes, NaN where a gene is constant. `cells` are all the cells, in order.
arma::mat spearman(const std::vector<RawCell>& cells, size_t n_genes, const arma::mat& ranks);

}  // namespace vasc
