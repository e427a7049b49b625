// How the ranks of sparse genes follow any numbers per cell, ties at their mean rank.
#pragma once

#include "core/input.h"

namespace vasc {

// All NaN for a constant gene.
struct Trend {
    // Of the ranks, over the spread of the gene's: Spearman's correlation times the length of the
    // axis's ranks.
    double covariance = NAN;
    // How far the gene's mean rank rises and falls again, in standard deviations of its ranks.
    double peak = NAN;
    double stretch = NAN;  // that holds the peak, if there is one
};

// For each gene, its trend along each axis.
//
// A cell's values are ranked after division by its `divisor`. `ranks` is cells x axes: each axis is
// centred on zero, and NaN at the cells that it leaves out. `stretches` cuts each axis into runs of
// cells, numbered in order from 0.
std::vector<Trend> follow_genes(const std::vector<RawCell>& cells, size_t n_genes,
                                const arma::vec& divisors, const arma::mat& ranks,
                                const arma::Mat<int>& stretches);

}  // namespace vasc
