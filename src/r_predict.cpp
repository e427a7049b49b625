// Bindings for R/predict.R.
#include "analysis/novelty.h"
#include "r_convert.h"

using Rcpp::List;
using Rcpp::Named;
using namespace vasc;

namespace {

Input input_for(const Model& model, const List& blocks, const List& reading) {
    Input input = r::as_input(blocks, reading);
    if (input.n_genes != model.n_genes()) Rcpp::stop("The model is damaged: its genes differ.");
    return input;
}

Matrix reference_for(const Model& model, const List& packed) {
    Matrix reference = r::as_matrix(packed);
    const size_t height = model.solved_input() ? model.components.centre.n_elem : model.n_latent;
    if (reference.empty() || reference.n_rows != height) {
        Rcpp::stop("The model is damaged: its training cells do not fit it.");
    }
    return reference;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_embed(const Rcpp::List& engine, const Rcpp::List& blocks, const Rcpp::List& reading,
                     const Rcpp::IntegerVector& batch, int n_threads) {
    const Model model = r::as_model(engine);
    const Input input = input_for(model, blocks, reading);
    const Indices batches = r::as_batch(batch, input.cells.size(), model.takes_batches());
    const Prepared cells = r::compute(n_threads, [&] { return prepare(input); });
    const Matrix map =
        r::compute(n_threads, [&] { return encode(model, first_layer(model, cells, batches)); });
    return List::create(Named("embedding") = r::wrap_rows(map),
                        Named("peak") = r::wrap_rows(cells.peak.t()));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_decode(const Rcpp::List& engine, const Rcpp::NumericMatrix& points,
                               const Rcpp::IntegerVector& batch, const Rcpp::IntegerVector& genes,
                               bool dropout, int n_threads) {
    const Model model = r::as_model(engine);
    const Matrix map = r::from_rows(points);
    const Indices batches = r::as_batch(batch, map.n_cols, model.takes_batches());
    const Indices chosen = r::as_indices(genes, model.n_genes());
    const Matrix out = r::compute(n_threads, [&] {
        return decode(model, map, batches, chosen, dropout ? Decoded::kDropout : Decoded::kValue);
    });
    return {static_cast<int>(out.n_rows), static_cast<int>(out.n_cols), out.begin()};
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_measure(const Rcpp::List& engine, const Rcpp::List& scores,
                                const Rcpp::List& blocks, const Rcpp::List& reading,
                                const Rcpp::IntegerVector& batch, int n_threads) {
    const Model model = r::as_model(engine);
    const Input input = input_for(model, blocks, reading);
    const Matrix reference = reference_for(model, scores);
    const Indices batches = r::as_batch(batch, input.cells.size(), model.takes_batches());
    return r::wrap_rows(
        r::compute(n_threads, [&] { return measure_cells(model, reference, input, batches); }));
}

// The shift that lays an unseen batch over the training cells' scores.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_shift(const Rcpp::List& engine, const Rcpp::List& scores,
                         const Rcpp::List& blocks, const Rcpp::List& reading, int n_threads) {
    const Model model = r::as_model(engine);
    const Input input = input_for(model, blocks, reading);
    const Matrix reference = reference_for(model, scores);
    return r::wrap(r::compute(n_threads, [&] {
        return fit_shift(reference, project(model.components, prepare(input)));
    }));
}
