// Bindings for R/rankGenes.R.
#include "cpu/spearman.h"
#include "r_convert.h"

// [[Rcpp::export(rng = false)]]
arma::mat cpp_spearman(const Rcpp::List& blocks, int n_genes, const arma::mat& ranks, int n_threads) {
    const std::vector<vasc::RawCell> cells = vasc::r::as_cells(blocks, n_genes);
    if (cells.size() != ranks.n_cols) Rcpp::stop("The map and the data differ in their cells.");
    return vasc::r::compute(n_threads, [&] { return vasc::spearman(cells, n_genes, ranks); });
}
