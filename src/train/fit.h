// A whole fit, from cells to a model. The bindings and the test programs all make this one call.
#pragma once

#include <functional>
#include <memory>

#include "model/model.h"
#include "train/trainer.h"

namespace vasc {

// Runs one named stage of work on the fit's threads.
using RunStage = std::function<void(const char* name, const std::function<void()>& work)>;

// What is needed to tell users how far their batches were merged. Empty without a design.
struct Merging {
    Matrix before;               // the training cells' scores
    std::vector<Indices> links;  // for each variable, the first level that each level is linked to
};

struct Fitted {
    Model model;
    Placed cells;  // the training cells, in the order of the input
    Merging merging;
};

// One model, and the cells that it is fitted to.
class Recipe {
  public:
    virtual ~Recipe() = default;
    virtual const TrainingOptions& options() const = 0;
    // All that is worked out once, before the first step.
    virtual void set_up(const RunStage& stage) = 0;
    virtual Weights starting_weights() const = 0;
    // Trains `weights`, which must outlive it.
    virtual std::unique_ptr<Stepper> make_stepper(Weights& weights) const = 0;
    virtual Fitted finish(Network network, size_t epochs, const RunStage& stage) const = 0;
};

// The caller's part in a fit. It is called on the caller's thread, between steps.
class Observer {
  public:
    struct Wishes {
        bool snapshot = false, checkpoint = false;
    };

    virtual ~Observer() = default;
    virtual void stage_begins(const char* /*name*/) {}
    // May replace the starting state by a saved one.
    virtual void resume(Weights& /*weights*/, Progress& /*progress*/) {}
    virtual Wishes epoch_ended(const Progress& /*progress*/) { return {}; }
    virtual void snapshot(const Matrix& /*map*/) {}
    virtual void checkpoint(const Weights& /*weights*/, const Progress& /*progress*/) {}
    virtual bool interrupted() { return false; }
};

struct Outcome {
    Stop stop = Stop::kNotYet;
    Progress progress;
    Weights weights;  // only if it was interrupted
    Fitted fitted;    // only if it was neither interrupted nor diverged
};

Outcome fit(Recipe& recipe, Observer& observer, size_t n_threads);

}  // namespace vasc
