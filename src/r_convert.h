// Between R's plain data and the engine's types. Nothing that R passes in is trusted.
#pragma once

#include "core/parallel.h"
#include "model/model.h"
#include "train/trainer.h"

namespace vasc::r {

// A float matrix is list(dim, bytes).
Rcpp::List wrap(const Matrix& x);
Matrix as_matrix(const Rcpp::List& packed);

// R's doubles, with cells in rows, to and from floats with cells in columns.
Rcpp::NumericMatrix wrap_rows(const Matrix& x);
Matrix from_rows(const Rcpp::NumericMatrix& x);

// R counts from 1. Each must be at most `n`.
Indices as_indices(const Rcpp::IntegerVector& x, size_t n);

Rcpp::List wrap(const Network& network);
Network as_network(const Rcpp::List& packed);
Rcpp::List wrap(const Components& components);
Components as_components(const Rcpp::List& packed);
Rcpp::List wrap(const BatchShift& shift);
Rcpp::List wrap(const Model& model);
Model as_model(const Rcpp::List& packed);

Rcpp::NumericMatrix wrap(const std::vector<Loss>& history);
Rcpp::List wrap(const Weights& weights, const Progress& progress);
// `weights` comes in with the right shapes.
void restore(const Rcpp::List& packed, Weights& weights, Progress& progress);

Options as_options(const Rcpp::List& settings);

// Views of the cells of blocks, each list(x = dgCMatrix, cells = columns).
std::vector<RawCell> as_cells(const Rcpp::List& blocks, size_t n_rows);
// `reading` is list(role, n_genes, logged, depth).
Input as_input(const Rcpp::List& blocks, const Rcpp::List& reading);
// One batch for each of `n` cells, or none where `x` is empty.
Indices as_batch(const Rcpp::IntegerVector& x, size_t n, bool required);

// Computes work() on the given number of threads.
template <class Work>
auto compute(int n_threads, const Work& work) {
    decltype(work()) result;
    with_threads(n_threads, [&] { result = work(); });
    return result;
}

}  // namespace vasc::r
