// The published recipe on an NVIDIA GPU.
#pragma once

#include <memory>

#include "core/backend.h"
#include "cuda/engine.h"

namespace vasc::cuda {

// Copies `set` and `weights` to the device. Throws if problem() names one, or they do not fit.
std::unique_ptr<Backend> make_backend(const TrainingSet& set, const Options& options,
                                      Weights& weights);

}  // namespace vasc::cuda
