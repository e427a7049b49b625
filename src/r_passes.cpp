// Bindings for R/passes.R and R/sketch.R.
#include "core/random.h"
#include "linalg/nearest.h"
#include "r_saved.h"

using Rcpp::List;
using Rcpp::Named;
using namespace vasc;

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_survey(const Rcpp::List& blocks, const Rcpp::List& reading, int n_threads) {
    const Input input = r::as_input(blocks, reading);
    const Survey found = r::compute(n_threads, [&] { return survey(input); });
    return List::create(Named("total") = found.total, Named("chosen") = found.chosen,
                        Named("fingerprint") = found.fingerprint, Named("bad_row") = found.bad_row,
                        Named("expressed") = found.expressed, Named("largest") = found.largest,
                        Named("whole") = found.whole);
}

// Each cell's total and molecules, as the model measures them.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_depths(const Rcpp::List& blocks, const Rcpp::List& reading, int n_threads) {
    const Input input = r::as_input(blocks, reading);
    std::vector<double> total, molecules;
    for (const Depth& depth : r::compute(n_threads, [&] { return depths_of(input); })) {
        total.push_back(depth.total);
        molecules.push_back(depth.molecules);
    }
    return List::create(Named("total") = total, Named("molecules") = molecules);
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_tally(const Rcpp::List& blocks, const Rcpp::List& reading,
                        const Rcpp::IntegerVector& groups, int n_groups, int n_threads) {
    const Input input = r::as_input(blocks, reading);
    const Indices own = r::as_indices(groups, n_groups);
    r::require(own.size() == input.cells.size(), "There must be a group for each cell.");
    return Rcpp::wrap(r::compute(n_threads, [&] { return tally(input, own, n_groups); }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_components(const Rcpp::List& blocks, const Rcpp::List& reading, int rank,
                             int n_threads) {
    const Input input = r::as_input(blocks, reading);
    return r::save(r::compute(n_threads, [&] {
        const Sparse by_cell = prepare(input).x;
        Sparse by_gene;
        transpose(by_cell, first_indices(by_cell.n_cols()), by_gene);
        return solve_first_layer(by_cell, by_gene, arma::ones<Vector>(input.n_genes), rank, 1)
            .first;
    }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_project(const Rcpp::List& components, const Rcpp::List& blocks,
                                const Rcpp::List& reading, int n_threads) {
    const auto first = r::load<FirstLayer>(components);
    const Input input = r::as_input(blocks, reading);
    return r::wrap_rows(r::compute(n_threads, [&] { return apply(first, prepare(input).x); }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_nearest(const Rcpp::NumericMatrix& points, const Rcpp::NumericMatrix& queries, int k,
                       int n_threads) {
    if (points.ncol() != queries.ncol()) Rcpp::stop("Points and queries differ in dimension.");
    const Matrix known = r::from_rows(points), asked = r::from_rows(queries);
    const Nearest found = r::compute(n_threads, [&] { return find_nearest(known, asked, k); });
    Rcpp::IntegerMatrix index(queries.nrow(), static_cast<int>(found.index.n_rows));
    for (int j = 0; j < index.nrow(); ++j) {
        for (int i = 0; i < index.ncol(); ++i)
            index(j, i) = static_cast<int>(found.index.at(i, j) + 1);
    }
    return List::create(Named("index") = index,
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

// The first layer for data that lack these genes, and the share of its information that is lost.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_without_genes(const Rcpp::List& engine, const Rcpp::IntegerVector& genes,
                             int n_threads) {
    const FirstLayer first = r::load_model(engine).first;
    const Indices absent = r::as_indices(genes, first.n_genes());
    const Vector lost = gene_information(first)(arma::conv_to<arma::uvec>::from(absent));
    return List::create(Named("first") = r::save(
                            r::compute(n_threads, [&] { return without_genes(first, absent); })),
                        Named("lost") = arma::accu(lost));
}
