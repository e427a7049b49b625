// The binding for R/inferTime.R.
#include "order/pseudotime.h"
#include "r_saved.h"

using namespace vasc;

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_infer_time(const Rcpp::List& engine, const Rcpp::NumericMatrix& latent,
                                   const Rcpp::IntegerVector& root, int n_threads) {
    const Model model = r::load_model(engine);
    const Matrix cells = r::from_rows(latent);
    const Indices roots = r::as_indices(root, cells.n_cols);
    r::require(cells.n_rows == model.atlas.latent.n_rows && !roots.empty(),
               "The cells or the root do not fit the model.");
    const Vector time = r::compute(n_threads, [&] { return pseudotime(model, cells, roots); });
    return {time.begin(), time.end()};
}
