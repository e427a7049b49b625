// Chooses the back end.
#pragma once

#include <memory>
#include <string>

#include "core/backend.h"

namespace vasc {

// Why no CUDA device can be used, or "" if one can.
std::string cuda_problem();

std::unique_ptr<Backend> make_backend(bool on_cuda, const TrainingSet& set, const Options& options,
                                      Weights& weights);

}  // namespace vasc
