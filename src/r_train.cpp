// Bindings for R/train.R.
#include "r_recipes.h"
#include "r_saved.h"

using Rcpp::List;
using Rcpp::Named;
using namespace vasc;

namespace {

List save_state(const Weights& weights, const Progress& progress) {
    // R would collect all its garbage for each large layer, which is most of the wait after Ctrl-C.
    // One request for the whole size, never touched, makes it grow its heap once.
    size_t values = 0;
    for (const Network* network : {&weights.value, &weights.square, &weights.mean}) {
        for (const Layer* layer : network->layers()) values += layer->weight.n_elem;
    }
    Rf_allocVector(RAWSXP, static_cast<R_xlen_t>(values * sizeof(float)));
    return List::create(Named("weights") = r::save(weights), Named("progress") = r::save(progress));
}

// Calls R's functions. Interrupts are held back while they run, but for interrupted().
class Hooks : public Observer {
  public:
    Hooks(const List& hooks, const List& state) : hooks_(hooks), state_(state) {}

    void stage_begins(const char* name) override { hook("stage")(name); }

    void resume(Weights& weights, Progress& progress) override {
        if (state_.size() == 0) return;
        auto saved = r::load<Weights>(state_["weights"]);
        r::require(same_shape(saved.value, weights.value) &&
                       same_shape(saved.square, weights.square) &&
                       same_shape(saved.mean, weights.mean),
                   "The checkpoint is damaged: it does not fit this network.");
        weights = std::move(saved);
        progress = r::load<Progress>(state_["progress"]);
    }

    Wishes epoch_ended(const Progress& progress) override {
        const Rcpp::LogicalVector wanted =
            hook("epoch")(progress.history.size(), arma::accu(progress.history.back()));
        return {wanted["snapshot"] != 0, wanted["save"] != 0};
    }

    void snapshot(const Matrix& map) override { hook("snapshot")(r::wrap_rows(map)); }

    void checkpoint(const Weights& weights, const Progress& progress) override {
        hook("save")(save_state(weights, progress));
    }

    bool interrupted() override { return Rcpp::as<bool>(hook("interrupted")()); }

  private:
    Rcpp::Function hook(const char* name) const { return hooks_[name]; }

    const List &hooks_, &state_;
};

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_train(const Rcpp::List& blocks, const Rcpp::List& reading, const Rcpp::List& design,
                     const Rcpp::List& settings, const Rcpp::List& state, const Rcpp::List& hooks,
                     int n_threads) {
    const Input input = r::as_input(blocks, reading);
    const auto recipe = r::as_recipe(settings, input, r::as_design(design, input.cells.size()));
    Hooks observer(hooks, state);
    const Outcome out = fit(*recipe, observer, n_threads);
    if (out.stop == Stop::kDiverged) return List::create(Named("stopped") = "diverged");
    if (out.stop == Stop::kInterrupted) {
        return List::create(Named("stopped") = "interrupted",
                            Named("state") = save_state(out.weights, out.progress));
    }
    return List::create(
        Named("stopped") = out.stop == Stop::kConverged ? "converged" : "max_epochs",
        Named("engine") = r::save(out.fitted.model), Named("progress") = r::save(out.progress),
        Named("placed") = r::wrap_placed(out.fitted.cells),
        Named("unmerged") = r::wrap_rows(out.fitted.merging.before),
        Named("links") = out.fitted.merging.links);
}
