// Bindings for R/model.R: what a fitted model computes.
#include "model/novelty.h"
#include "r_saved.h"

using Rcpp::List;
using Rcpp::Named;
using namespace vasc;

namespace {

constexpr const char* kMisfitCells = "The model is damaged: its cells do not fit it.";

Design design_for(const Model& model, const List& given, size_t n_cells) {
    Design design = r::as_design(given, n_cells);
    r::require(design.covariates.n_rows == model.design.n_covariates &&
                   design.batches.n_rows >= model.design.n_levels.size() &&
                   design.batches.n_rows == model.corrections.batches.size(),
               "The model is damaged: its batches or covariates differ.");
    return design;
}

// `cells` is list(blocks, reading, design).
struct NewCells {
    NewCells(const Model& model, const List& cells)
        : input(r::as_input(cells["blocks"], cells["reading"])),
          design(design_for(model, cells["design"], input.cells.size())) {
        r::require(input.n_genes == model.n_genes(), "The model is damaged: its genes differ.");
        input.depth = model.depth;
    }

    Input input;
    Design design;
};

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
    const NewCells given(model, cells);
    const Prepared prepared = r::compute(n_threads, [&] { return prepare(given.input); });
    const Placed placed = r::compute(n_threads, [&] {
        return place(model, corrected_scores(model, prepared, given.design), prepared.sizes);
    });
    List out = r::wrap_placed(placed);
    if (training_measures.isNull()) return out;
    const auto training = r::load<Matrix>(training_measures.get());
    r::require(arma::size(training) == arma::size(kMeasures, model.atlas.latent.n_cols),
               kMisfitCells);
    out["measures"] = wrap_measures(r::compute(
        n_threads, [&] { return measure_cells(model, prepared, placed, given.design, training); }));
    return out;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_measure_training(const Rcpp::List& engine, const Rcpp::List& cells, int n_threads) {
    const Model model = r::load_model(engine);
    const NewCells given(model, cells);
    r::require(given.input.cells.size() == model.atlas.latent.n_cols, kMisfitCells);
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
        kMisfitCells);
    const Design cells = design_for(model, design, n);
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

// Lays the cells of an unseen batch over the training cells.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_align(const Rcpp::List& engine, const Rcpp::List& cells, int n_threads) {
    const Model model = r::load_model(engine);
    const NewCells given(model, cells);
    Alignment found;
    Matrix support(1, given.input.cells.size(), arma::fill::zeros);
    with_threads(n_threads, [&] {
        if (model.reference.empty()) return;
        const Matrix scores = corrected_scores(model, prepare(given.input), given.design);
        found = align(model.reference, scores);
        support = times(Matrix(found.support.t()), blend(found.shift.landmarks, scores));
    });
    return List::create(Named("shift") = r::save(found.shift), Named("evidence") = found.evidence,
                        Named("distance") = found.distance,
                        Named("support") = r::wrap_rows(support));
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
