// Bindings for R/model.R: what a fitted model computes.
#include "r_model.h"
#include "labels/gaps.h"

using Rcpp::List;
using Rcpp::Named;
using namespace vasc;

// With what is `usual` for the training cells, it adds each cell's novelty.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_place(const Rcpp::List& engine, const Rcpp::List& cells,
                     const Rcpp::Nullable<Rcpp::List>& usual, int n_threads) {
    const Model model = r::load_model(engine);
    const r::NewCells given(model, cells);
    const Prepared prepared = r::compute(n_threads, [&] { return prepare(given.input); });
    const Placed placed = r::compute(n_threads, [&] {
        return place(model, corrected_scores(model, prepared, given.design), prepared.sizes);
    });
    List out = r::wrap_placed(placed);
    if (usual.isNull()) return out;
    const List known(usual);
    const UsualGaps gaps{Rcpp::as<Vector>(known["own"]), known["slope"], known["centre"],
                         known["spread"]};
    r::require(gaps.own.n_elem == model.atlas.latent.n_cols, r::kMisfitCells);
    out["novelty"] = r::wrap_vector(r::compute(
        n_threads, [&] { return score_gaps(model, gaps, placed, given.input.measured_share); }));
    return out;
}

// `sizes` are those of the training cells' codes.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_usual_gaps(const Rcpp::List& engine, const Rcpp::List& sizes, int n_threads) {
    const Model model = r::load_model(engine);
    const auto trained = r::load<Matrix>(sizes);
    r::require(arma::size(trained) == arma::size(kSizes, model.atlas.latent.n_cols),
               r::kMisfitCells);
    const Vector molecules = size_of(trained, kMolecules);
    const UsualGaps gaps = r::compute(n_threads, [&] { return usual_gaps(model, molecules); });
    return List::create(Named("own") = r::wrap_vector(gaps.own), Named("slope") = gaps.slope,
                        Named("centre") = gaps.centre, Named("spread") = gaps.spread);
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
