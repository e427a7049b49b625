#include "train/fit.h"

#include "core/parallel.h"

namespace vasc {
namespace {

Stop train(const Recipe& recipe, Observer& observer, size_t n_threads, Outcome& out) {
    const auto stepper = recipe.make_stepper(out.weights);
    const RunStage quietly = [&](const char*, const auto& work) { with_threads(n_threads, work); };
    const std::vector<Loss>& history = out.progress.history;
    Stop stop = Stop::kNotYet;
    while ((stop = stopping_rule(history, recipe.options())) == Stop::kNotYet) {
        bool epoch_ended = false;
        with_threads(n_threads, [&] { epoch_ended = advance(*stepper, out.progress); });
        if (epoch_ended && history.back().is_finite()) {
            const Observer::Wishes wishes = observer.epoch_ended(out.progress);
            if (wishes.snapshot || wishes.checkpoint) stepper->fetch_weights();
            if (wishes.snapshot) {
                observer.snapshot(
                    recipe.finish(out.weights.value, history.size(), quietly).cells.map);
            }
            if (wishes.checkpoint) observer.checkpoint(out.weights, out.progress);
        }
        if (observer.interrupted()) {
            stop = Stop::kInterrupted;
            break;
        }
    }
    stepper->fetch_weights();
    return stop;
}

}  // namespace

Outcome fit(Recipe& recipe, Observer& observer, size_t n_threads) {
    const RunStage stage = [&](const char* name, const std::function<void()>& work) {
        observer.stage_begins(name);
        with_threads(n_threads, work);
    };
    Outcome out;
    recipe.set_up(stage);
    stage("training", [&] { out.weights = recipe.starting_weights(); });
    observer.resume(out.weights, out.progress);
    out.stop = train(recipe, observer, n_threads, out);
    if (out.stop == Stop::kInterrupted || out.stop == Stop::kDiverged) return out;
    Network network = std::move(out.weights.value);
    out.weights = {};
    out.fitted = recipe.finish(std::move(network), out.progress.history.size(), stage);
    return out;
}

}  // namespace vasc
