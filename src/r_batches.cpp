// The binding for R/batches.R.
#include "corrections/mixture.h"
#include "r_model.h"

using namespace vasc;

// The correction that lays these cells over the training cells, or NULL if there is none. They are
// `level` of `variable`, both counted from 0.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_fit_new_batch(const Rcpp::List& engine, const Rcpp::List& cells,
                                const Rcpp::IntegerVector& training, int variable, int level,
                                int n_threads) {
    const Model model = r::load_model(engine);
    if (model.reference.empty()) return R_NilValue;
    const r::NewCells given(model, cells);
    const Matrix reference =
        columns_of(model.reference, r::as_indices(training, model.reference.n_cols));
    Experts experts = r::compute(n_threads, [&] {
        return fit_new_batch(reference, corrected_scores(model, prepare(given.input), given.design),
                             model.corrections.options);
    });
    if (experts.batches.empty()) return R_NilValue;
    experts.batches[0].variable = variable;
    experts.batches[0].level = level;
    experts.gate.weight.resize(experts.gate.bias.n_elem,
                               reference.n_rows + model.design.n_covariates);
    return r::save(experts);
}

// For a model that was saved without them.
// [[Rcpp::export(rng = false)]]
Rcpp::RObject cpp_mixture_options() { return r::save(MixtureOptions()); }
