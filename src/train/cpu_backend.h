#pragma once

#include <memory>

#include "core/backend.h"

namespace vasc {

// Trains `weights` in place. All three arguments must outlive the back end.
std::unique_ptr<Backend> make_cpu_backend(const TrainingSet& set, const Options& options,
                                          Weights& weights);

}  // namespace vasc
