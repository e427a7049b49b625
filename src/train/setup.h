// Everything that is worked out once, before the first step.
#pragma once

#include <functional>

#include "core/backend.h"
#include "model/model.h"

namespace vasc {

// Runs one named stage of work. It lets the caller supply threads, progress and interrupts.
using RunStage = std::function<void(const char* name, const std::function<void()>& work)>;

struct Setup {
    TrainingSet set;
    Indices order;     // the input's place for each cell of the set
    Vector peak;       // each cell's largest log value
    Vector mean;       // of each gene, with a solved first layer
    Vector own_share;  // of each component's scores, which a new cell would lack
    Model model;       // all but its network
};

// `batch` is empty, or numbers each cell's batch from 0.
Setup set_up(Input input, const Indices& batch, const Options& options, const RunStage& stage);

Weights starting_weights(const Setup& setup, const Options& options);

// The first layer's output for the training cells.
Matrix first_layer(const Model& model, const TrainingSet& set);

}  // namespace vasc
