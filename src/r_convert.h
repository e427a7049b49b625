// From R's arguments to the engine's types. Nothing that R passes in is trusted.
#pragma once

#include "core/input.h"
#include "core/parallel.h"
#include "corrections/design.h"

namespace vasc::r {

void require(bool ok, const char* message);

// R's doubles, with cells in rows, to and from floats with cells in columns.
Rcpp::NumericMatrix wrap_rows(const Matrix& x);
Matrix from_rows(const Rcpp::NumericMatrix& x);

// R counts from 1. Each must be at most `n`.
Indices as_indices(const Rcpp::IntegerVector& x, size_t n);

// Each is a gene, counted from 0, or a Role.
std::vector<int> as_roles(SEXP roles, size_t n_genes);

// Views of the cells of blocks, each list(x = dgCMatrix, cells = columns).
std::vector<RawCell> as_cells(const Rcpp::List& blocks, size_t n_rows);
// `reading` has the other fields of Input.
Input as_input(const Rcpp::List& blocks, const Rcpp::List& reading);
// list(batches, covariates), each a matrix with cells in rows.
Design as_design(const Rcpp::List& design, size_t n_cells);

// Computes work() on the given number of threads.
template <class Work>
auto compute(int n_threads, const Work& work) {
    decltype(work()) result;
    with_threads(n_threads, [&] { result = work(); });
    return result;
}

}  // namespace vasc::r
