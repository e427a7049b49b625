// The binding for R/spearman.R.
#include "r_convert.h"
#include "statistics/spearman.h"

using namespace vasc;

// [[Rcpp::export(rng = false)]]
arma::mat cpp_correlate(const Rcpp::List& blocks, int n_genes, const arma::vec& divisors,
                        const arma::mat& ranks, int n_threads) {
    const std::vector<RawCell> cells = r::as_cells(blocks, n_genes);
    if (n_genes < 1 || cells.size() != ranks.n_rows || cells.size() != divisors.n_elem) {
        Rcpp::stop("The ranks and the data differ in their cells.");
    }
    return r::compute(n_threads, [&] { return correlate(cells, n_genes, divisors, ranks); });
}
