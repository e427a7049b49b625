// Bindings for R/rankGenes.R. Genes run from `first` up to `end`, counted from 0.
#include "analysis/spearman.h"
#include "r_convert.h"

using namespace vasc;

// [[Rcpp::export(rng = false)]]
arma::mat cpp_tally(const Rcpp::List& blocks, int n_rows, size_t first, size_t end,
                    const arma::mat& ranks, int n_threads) {
    const std::vector<RawCell> cells = r::as_cells(blocks, n_rows);
    if (cells.size() != ranks.n_cols) Rcpp::stop("The map and the data differ in their cells.");
    return r::compute(n_threads, [&] { return tally_cells(cells, {first, end}, ranks); });
}

// [[Rcpp::export(rng = false)]]
arma::mat cpp_merge_tallies(const Rcpp::List& packed, size_t first, size_t end, int n_threads) {
    std::vector<arma::mat> tallies;
    tallies.reserve(packed.size());
    for (Rcpp::NumericMatrix x : packed) tallies.emplace_back(x.begin(), x.nrow(), x.ncol(), false);
    return r::compute(n_threads, [&] { return merge_tallies(tallies, {first, end}); });
}

// [[Rcpp::export(rng = false)]]
arma::mat cpp_correlate(const arma::mat& tally, size_t first, size_t end, int n_cells,
                        int n_threads) {
    return r::compute(n_threads, [&] { return correlate(tally, {first, end}, n_cells); });
}
