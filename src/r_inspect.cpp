// Bindings that let tests and benchmarks see inside the engine.
#include "r_recipes.h"
#include "r_saved.h"
#include "recipes/fast/gene_sampling.h"

using Rcpp::List;
using Rcpp::Named;
using namespace vasc;

// [[Rcpp::export(rng = false)]]
std::vector<std::string> cpp_targets() { return simd::available_targets(); }

// [[Rcpp::export(rng = false)]]
void cpp_use_target(const std::string& name) { simd::use_target(name); }

// Takes steps 0 to `step`, and shows the weights on either side of the last. For the default
// recipe it adds what the set-up found.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_trace_step(const Rcpp::List& blocks, const Rcpp::List& reading,
                          const Rcpp::List& design, const Rcpp::List& settings, int step) {
    const Input input = r::as_input(blocks, reading);
    const auto recipe = r::as_recipe(settings, input, r::as_design(design, input.cells.size()));
    recipe->set_up([](const char* /*name*/, const std::function<void()>& work) { work(); });
    Weights weights = recipe->starting_weights();
    const auto stepper = recipe->make_stepper(weights);
    for (int i = 0; i < step; ++i) stepper->step(i);
    List out = List::create(Named("before") = r::save(weights));
    const Loss loss = stepper->step(step).loss;
    out["after"] = r::save(weights);
    out["loss"] = std::vector<double>(loss.begin(), loss.end());
    if (const auto* solved = dynamic_cast<const fast::FastRecipe*>(recipe.get())) {
        const fast::TrainingSet& set = solved->cells();
        out["order"] = set.order;
        out["chances"] = set.chances;
        out["scores"] = r::save(set.scores);
        out["dropout_spread"] = r::save<Matrix>(set.dropout_spread);
    }
    return out;
}

// The genes that the comb draws at one offset, counted from 0, and their weights.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_draw_genes(const std::vector<double>& chances, double offset) {
    GeneSample sample;
    fast::GeneSampler(chances).draw(offset, sample);
    return List::create(Named("genes") = sample.genes, Named("weights") = sample.weights);
}
