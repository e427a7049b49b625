// What the published recipe asks of a device: one whole minibatch at a time.
#pragma once

#include <memory>
#include <string>

#include "layers/network.h"
#include "recipes/paper/schedule.h"
#include "train/trainer.h"

namespace vasc::paper {

class Device {
  public:
    virtual ~Device() = default;
    // Updates the weights, and returns the loss from before the update.
    virtual Loss step(const Minibatch& batch) = 0;
    // Brings the Weights that it was made with up to date.
    virtual void fetch_weights() {}
};

// `cells` is genes x cells, with values from 0 to 1. All three arguments must outlive the device.
std::unique_ptr<Device> make_cpu_device(const Sparse& cells, const Options& options,
                                        Weights& weights);
// Throws if cuda_problem() names one, or the data do not fit.
std::unique_ptr<Device> make_cuda_device(const Sparse& cells, const Options& options,
                                         Weights& weights);

// Why no CUDA device can be used, or "" if one can.
std::string cuda_problem();

}  // namespace vasc::paper
