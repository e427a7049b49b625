// The boundary between the host compiler and nvcc: no CUDA, Armadillo or R type crosses it.
#pragma once

#include <memory>
#include <string>

#include "recipes/paper/options.h"
#include "simd/kernels.h"

namespace vasc::cuda {

// Why no device can be used, or "" if one can.
std::string problem();

// Compressed sparse columns, genes x cells.
struct HostCells {
    const std::vector<size_t>& start;
    const uint32_t* gene;
    const float* value;
};

// In the order and the layout of Network::layers().
struct HostLayer {
    simd::Weights weight, bias;
};

// What changes between steps. Kernels read it from the device, so a graph can be replayed as it is.
struct StepValues {
    size_t step;
    float temperature;
    simd::UpdateRule rule;
};

struct StepLoss {
    double reconstruction, kl, l1;
};

class Engine {
  public:
    virtual ~Engine() = default;
    virtual StepLoss step(const StepValues& values, const std::vector<uint32_t>& cells) = 0;
    virtual void fetch(const std::vector<HostLayer>& layers) = 0;
};

std::unique_ptr<Engine> make_engine(const HostCells& cells, const paper::Options& options,
                                    const std::vector<HostLayer>& layers);

}  // namespace vasc::cuda
