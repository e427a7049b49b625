// Spearman correlation of sparse genes with any numbers per cell, ties at their mean rank.
#pragma once

#include "core/input.h"

namespace vasc {

// Axes x genes: the covariance of the ranks over the spread of the gene's ranks, which is the
// correlation times the length of the axis's ranks. NaN where a gene is constant.
//
// A cell's values are ranked after division by its `divisor`. `ranks` is cells x axes: each axis is
// centred on zero, and NaN at the cells that it leaves out.
arma::mat correlate(const std::vector<RawCell>& cells, size_t n_genes, const arma::vec& divisors,
                    const arma::mat& ranks);

}  // namespace vasc
