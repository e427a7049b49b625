// Bindings for R/batches.R.
#include "r_model.h"

using Rcpp::List;
using Rcpp::Named;
using namespace vasc;

// Lays the cells of an unseen batch over the training cells.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_align(const Rcpp::List& engine, const Rcpp::List& cells, int n_threads) {
    const Model model = r::load_model(engine);
    const r::NewCells given(model, cells);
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
