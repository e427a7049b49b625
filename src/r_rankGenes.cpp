// The bindings for R/spearman.R, R/markers.R and R/pseudobulk.R.
#include "r_convert.h"
#include "statistics/markers.h"
#include "statistics/spearman.h"

using Rcpp::Named;
using namespace vasc;

// A column for each gene, which holds the three fields of its Trend for each axis in turn.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_follow_genes(const Rcpp::List& blocks, int n_genes,
                                     const arma::vec& divisors, const arma::mat& ranks,
                                     const arma::Mat<int>& stretches, int n_threads) {
    const std::vector<RawCell> cells = r::as_cells(blocks, n_genes);
    r::require(n_genes > 0 && cells.size() == ranks.n_rows && cells.size() == divisors.n_elem &&
                   arma::size(stretches) == arma::size(ranks) && stretches.min() >= 0,
               "The ranks and the data differ in their cells.");
    const std::vector<Trend> trends = r::compute(
        n_threads, [&] { return follow_genes(cells, n_genes, divisors, ranks, stretches); });
    Rcpp::NumericMatrix out(3 * static_cast<int>(ranks.n_cols), n_genes);
    double* next = out.begin();
    for (const Trend& trend : trends) {
        for (const double field : {trend.covariance, trend.peak, trend.stretch}) *next++ = field;
    }
    return out;
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_start_markers(int n_genes, int n_groups, const Rcpp::IntegerVector& group,
                       const Rcpp::IntegerVector& batch, double log_base, double budget,
                       const std::string& prefix, int n_threads) {
    r::require(n_genes > 0 && n_groups > 0 && group.size() > 0 && group.size() == batch.size(),
               "The groups and the batches differ in their cells.");
    return Rcpp::XPtr<MarkerTally>(new MarkerTally(
        {static_cast<size_t>(n_genes), static_cast<size_t>(n_groups),
         r::as_indices(group, n_groups + 1), r::as_indices(batch, batch.size()), log_base,
         static_cast<size_t>(budget), static_cast<size_t>(std::max(1, n_threads)), prefix}));
}

// [[Rcpp::export(rng = false)]]
void cpp_add_markers(SEXP started, const Rcpp::List& blocks, const arma::vec& divisors,
                     int n_threads) {
    MarkerTally& tally = *Rcpp::XPtr<MarkerTally>(started);
    const std::vector<RawCell> cells = r::as_cells(blocks, tally.n_genes());
    r::require(cells.size() == divisors.n_elem && cells.size() <= tally.cells_left(),
               "The groups and the data differ in their cells.");
    with_threads(n_threads, [&] { tally.add(cells, divisors); });
}

// The columns of the table of markers, group after group. Ends the tally.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_finish_markers(SEXP started, double pseudo_count, int n_threads) {
    Rcpp::XPtr<MarkerTally> pointer(started);
    const MarkerTally& tally = *pointer;
    const Markers found = r::compute(n_threads, [&] { return tally.markers(pseudo_count); });
    pointer.release();
    const auto column = [](const arma::mat& x) { return Rcpp::NumericVector(x.begin(), x.end()); };
    const Rcpp::IntegerVector gene(found.gene.begin(), found.gene.end());
    return Rcpp::List::create(Named("gene") = gene + 1, Named("auroc") = column(found.auroc),
                              Named("log2_fold_change") = column(found.log2_fold_change),
                              Named("detected") = column(found.detected),
                              Named("detected_others") = column(found.detected_others));
}

// Genes x pools: the sums over the cells of each pool.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_pool_cells(const Rcpp::List& blocks, int n_genes,
                                   const Rcpp::IntegerVector& pool, int n_pools) {
    const std::vector<RawCell> cells = r::as_cells(blocks, n_genes);
    const Indices home = r::as_indices(pool, n_pools);
    r::require(cells.size() == home.size(), "The samples and the data differ in their cells.");
    Rcpp::NumericMatrix out(n_genes, n_pools);
    for (size_t j = 0; j < cells.size(); ++j) {
        double* sums = out.begin() + static_cast<size_t>(n_genes) * home[j];
        for (size_t i = 0; i < cells[j].size; ++i) sums[cells[j].row[i]] += cells[j].value[i];
    }
    return out;
}
