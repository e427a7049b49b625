// Bindings for R/train.R.
#include "analysis/novelty.h"
#include "r_convert.h"
#include "train/devices.h"
#include "train/setup.h"

using Rcpp::List;
using Rcpp::Named;
using namespace vasc;

namespace {

Matrix in_input_order(const Matrix& x, const Indices& order) {
    Matrix out(arma::size(x), arma::fill::none);
    out.cols(arma::conv_to<arma::uvec>::from(order)) = x;
    return out;
}

// Completes setup.model from the network, and returns the training cells' map.
Matrix finish_model(Setup& setup, Network network, int n_threads) {
    Model& model = setup.model;
    model.network = std::move(network);
    return r::compute(n_threads, [&] {
        if (model.solved_input()) orient(model, setup.set.scores);
        return in_input_order(encode(model, first_layer(model, setup.set)), setup.order);
    });
}

}  // namespace

// `hooks` are R functions: stage(name), epoch(number, loss), which says whether to take a snapshot
// and whether to save, snapshot(map), save(state) and interrupted().
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_train(const Rcpp::List& blocks, const Rcpp::List& reading,
                     const Rcpp::IntegerVector& batch, const Rcpp::List& settings,
                     const Rcpp::List& state, const Rcpp::List& hooks, bool on_cuda,
                     int n_threads) {
    const auto hook = [&](const char* name) { return Rcpp::Function(hooks[name]); };
    const RunStage stage = [&](const char* name, const std::function<void()>& work) {
        hook("stage")(name);
        with_threads(n_threads, work);
    };
    const Options options = r::as_options(settings);
    const Input input = r::as_input(blocks, reading);
    const Indices batches = r::as_batch(batch, input.cells.size(), false);
    Setup setup = set_up(input, batches, options, stage);
    Weights weights;
    Progress progress;
    stage("training", [&] { weights = starting_weights(setup, options); });
    if (state.size() > 0) r::restore(state, weights, progress);

    auto backend = make_backend(on_cuda, setup.set, options, weights);
    Trainer trainer(setup.set, options, *backend, progress);
    const auto current_state = [&] {
        backend->fetch_weights();
        return r::wrap(weights, progress);
    };
    const auto report = [&] {
        const Rcpp::LogicalVector wanted =
            hook("epoch")(progress.history.size(), arma::accu(progress.history.back()));
        if (wanted["snapshot"]) {
            backend->fetch_weights();
            hook("snapshot")(r::wrap_rows(finish_model(setup, weights.value, n_threads)));
        }
        if (wanted["save"]) hook("save")(current_state());
    };
    while (stopping_rule(progress.history, options) == Stop::kNotYet) {
        const bool epoch_ended =
            r::compute(on_cuda ? 1 : n_threads, [&] { return trainer.advance(); });
        if (epoch_ended && progress.history.back().is_finite()) report();
        // Interrupts are held back while the hooks run, so they arrive here, between steps.
        if (Rcpp::as<bool>(hook("interrupted")())) {
            return List::create(Named("stopped") = "interrupted", Named("state") = current_state());
        }
    }
    const Stop stop = stopping_rule(progress.history, options);
    if (stop == Stop::kDiverged) return List::create(Named("stopped") = "diverged");

    hook("stage")("finishing");
    backend->fetch_weights();
    backend.reset();
    weights.mean = weights.square = {};
    setup.model.temperature = temperature_at(options, progress.history.size() - 1);
    const Matrix map = finish_model(setup, std::move(weights.value), n_threads);
    const Matrix scores =
        options.solved_input() ? in_input_order(setup.set.scores, setup.order) : map;
    const auto measure = [&](bool thin) {
        return r::wrap_rows(r::compute(n_threads, [&] {
            return measure_training_cells(setup.model, scores, input, batches, setup.own_share,
                                          thin);
        }));
    };
    return List::create(Named("stopped") = stop == Stop::kConverged ? "converged" : "max_epochs",
                        Named("model") = r::wrap(setup.model),
                        Named("embedding") = r::wrap_rows(map),
                        Named("history") = r::wrap(progress.history),
                        Named("peak") = r::wrap_rows(in_input_order(setup.peak.t(), setup.order)),
                        Named("scores") = r::wrap(scores), Named("usual") = measure(false),
                        Named("thinned") = measure(true));
}

// [[Rcpp::export(rng = false)]]
std::string cpp_cuda_problem() { return cuda_problem(); }
