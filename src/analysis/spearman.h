// Spearman correlation of sparse genes with the axes of a map, ties at their mean rank.
//
// It goes through tallies, which hold all that the correlation needs from some of the cells and
// can be merged. A tally has a column for each distinct non-zero value of each gene, in order:
// the gene, the value, the number of cells with it, and the sum of their ranks on each axis. Ranks
// are whole or half numbers, so the sums are exact and no order of merging changes them.
#pragma once

#include "core/input.h"

namespace vasc {

// `ranks` is axes x cells, centred on zero over all cells of the data.
arma::mat tally_cells(const std::vector<RawCell>& cells, Range genes, const arma::mat& ranks);

arma::mat merge_tallies(const std::vector<arma::mat>& tallies, Range genes);

// Axes x genes, from the tally of all cells: the correlation times the length of the axis's ranks.
// NaN where a gene is constant.
arma::mat correlate(const arma::mat& tally, Range genes, size_t n_cells);

}  // namespace vasc
