// Bindings for R/model.R: what a fitted model computes.
#include "r_model.h"
#include "labels/novelty.h"

using Rcpp::List;
using Rcpp::Named;
using namespace vasc;

namespace {

List wrap_measures(const Measures& measures) {
    return List::create(Named("own") = r::wrap_rows(measures.own),
                        Named("nearby") = r::wrap_rows(measures.nearby));
}

}  // namespace

// With the training cells' measures, it adds those of these cells.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_place(const Rcpp::List& engine, const Rcpp::List& cells,
                     const Rcpp::Nullable<Rcpp::List>& training_measures, int n_threads) {
    const Model model = r::load_model(engine);
    const r::NewCells given(model, cells);
    const Prepared prepared = r::compute(n_threads, [&] { return prepare(given.input); });
    const Placed placed = r::compute(n_threads, [&] {
        return place(model, corrected_scores(model, prepared, given.design), prepared.sizes);
    });
    List out = r::wrap_placed(placed);
    if (training_measures.isNull()) return out;
    const auto training = r::load<Matrix>(training_measures.get());
    r::require(arma::size(training) == arma::size(kMeasures, model.atlas.latent.n_cols),
               r::kMisfitCells);
    out["measures"] = wrap_measures(r::compute(
        n_threads, [&] { return measure_cells(model, prepared, placed, given.design, training); }));
    return out;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_measure_training(const Rcpp::List& engine, const Rcpp::List& cells, int n_threads) {
    const Model model = r::load_model(engine);
    const r::NewCells given(model, cells);
    r::require(given.input.cells.size() == model.atlas.latent.n_cols, r::kMisfitCells);
    return wrap_measures(r::compute(n_threads, [&] {
        return measure_training_cells(model, prepare(given.input), given.design);
    }));
}

// Rows x cells.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_decode(const Rcpp::List& engine, const Rcpp::List& saved_codes,
                               const Rcpp::List& design, const Rcpp::IntegerVector& roles,
                               bool dropout, int n_threads) {
    const Model model = r::load_model(engine);
    const auto codes = r::load<Codes>(saved_codes);
    const size_t n = codes.points.n_cols;
    r::require(
        codes.points.n_rows == model.n_latent && arma::size(codes.sizes) == arma::size(kSizes, n),
        r::kMisfitCells);
    const Design cells = r::design_for(model, design, n);
    const std::vector<int> rows = r::as_roles(roles, model.n_genes());
    Rcpp::NumericMatrix out = Rcpp::no_init(static_cast<int>(rows.size()), static_cast<int>(n));
    double* values = out.begin();
    ask_for_huge_pages(values, sizeof(double) * out.size());
    with_threads(n_threads, [&] {
        decode(model, codes, cells, rows, dropout ? Decoded::kDropout : Decoded::kExpression,
               values);
    });
    return out;
}
