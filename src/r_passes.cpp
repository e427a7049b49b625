// Bindings for R/passes.R and R/sketch.R.
#include "core/random.h"
#include "linalg/nearest.h"
#include "r_convert.h"

using Rcpp::List;
using Rcpp::Named;
using namespace vasc;

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_survey(const Rcpp::List& blocks, const Rcpp::List& reading, int n_threads) {
    const Input input = r::as_input(blocks, reading);
    const Survey found = r::compute(n_threads, [&] { return survey(input); });
    return List::create(Named("total") = found.total, Named("chosen") = found.chosen,
                        Named("print") = found.print, Named("bad_row") = found.bad_row,
                        Named("expressed") = found.expressed, Named("largest") = found.largest,
                        Named("whole") = found.whole);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_components(const Rcpp::List& blocks, const Rcpp::List& reading, int rank,
                          int n_threads) {
    const Input input = r::as_input(blocks, reading);
    return r::wrap(r::compute(n_threads, [&] {
        const Prepared cells = prepare(input);
        Sparse by_gene;
        transpose(cells.x, first_indices(cells.x.n_cols()), by_gene);
        return fit_pca(cells, by_gene, rank).components;
    }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_project(const Rcpp::List& packed, const Rcpp::List& blocks,
                                const Rcpp::List& reading, int n_threads) {
    const Components components = r::as_components(packed);
    const Input input = r::as_input(blocks, reading);
    return r::wrap_rows(r::compute(n_threads, [&] { return project(components, prepare(input)); }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_nearest(const Rcpp::NumericMatrix& points, const Rcpp::NumericMatrix& queries, int k,
                       int n_threads) {
    if (points.ncol() != queries.ncol()) Rcpp::stop("Points and queries differ in dimension.");
    const Matrix known = r::from_rows(points), asked = r::from_rows(queries);
    const Nearest found = r::compute(n_threads, [&] { return find_nearest(known, asked, k); });
    return List::create(Named("index") = arma::conv_to<arma::Mat<int>>::from(found.index.t() + 1),
                        Named("distance") = r::wrap_rows(arma::sqrt(found.distance)));
}

// One fixed uniform number for each cell, whatever block it comes in.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_cell_draws(const Rcpp::IntegerVector& cells, int round) {
    const uint32_t key = make_key(0, Purpose::kSketch, round);
    Rcpp::NumericVector draws(cells.size());
    for (R_xlen_t i = 0; i < cells.size(); ++i) draws[i] = uniform(key, cells[i]);
    return draws;
}
