// Bindings that let tests and benchmarks see inside the engine.
#include "core/random.h"
#include "r_convert.h"
#include "train/cpu_backend.h"
#include "train/setup.h"

using Rcpp::List;
using Rcpp::Named;
using namespace vasc;

// [[Rcpp::export(rng = false)]]
std::vector<std::string> cpp_targets() { return simd::available_targets(); }

// [[Rcpp::export(rng = false)]]
void cpp_use_target(const std::string& name) { simd::use_target(name); }

// Takes steps 0 to `step`, the last at the given temperature, and shows all that went into it.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_trace_step(const Rcpp::List& blocks, const Rcpp::List& reading,
                          const Rcpp::IntegerVector& batch, const Rcpp::List& settings, int step,
                          float temperature) {
    const Options options = r::as_options(settings);
    const Input input = r::as_input(blocks, reading);
    const Setup setup = set_up(input, r::as_batch(batch, input.cells.size(), false), options,
                               [](const char*, const std::function<void()>& work) { work(); });
    const TrainingSet& set = setup.set;
    Weights weights = starting_weights(setup, options);
    const auto backend = make_cpu_backend(set, options, weights);
    Schedule schedule(set, options);
    for (int i = 0; i < step; ++i) backend->step(schedule.plan(i));
    Minibatch last = schedule.plan(step);
    last.temperature = temperature;
    const List before = r::wrap(weights, {});
    const arma::vec loss = backend->step(last);
    return List::create(
        Named("before") = before, Named("after") = r::wrap(weights, {}), Named("loss") = loss,
        Named("order") = setup.order, Named("scores") = set.scores, Named("noise") = set.noise,
        Named("excess") = set.excess, Named("anchors") = set.anchors,
        Named("outline") = set.outline, Named("neighbours") = set.neighbours,
        Named("inclusion") = set.inclusion, Named("cells") = last.cells,
        Named("n_decoded") = last.n_decoded, Named("genes") = last.genes,
        Named("gene_weight") = last.gene_weight,
        Named("layout") = Rcpp::NumericVector::create(last.coarse_weight, last.fine_weight,
                                                      last.distance_weight, last.anchor_weight),
        Named("rate") = last.rule.rate);
}

// The genes that the comb draws at one offset, counted from 0, and their weights.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_draw_genes(const std::vector<double>& chances, double offset) {
    Minibatch batch;
    GeneSampler(chances).draw(offset, batch);
    return List::create(Named("genes") = batch.genes, Named("gene_weight") = batch.gene_weight);
}
