// Hands Armadillo's objects to the engine as plain pointers, so that nvcc sees no Armadillo or R.
#include <stdexcept>

#include "layers/trainable.h"
#include "recipes/paper/cuda/engine.h"
#include "recipes/paper/device.h"

namespace vasc::paper {
namespace {

std::vector<cuda::HostLayer> host_layers(Weights& weights) {
    const auto whole = [](Matrix& value, Matrix& mean, Matrix& square) {
        return slice(value, mean, square, {0, value.n_elem});
    };
    const auto value = weights.value.layers(), mean = weights.mean.layers(),
               square = weights.square.layers();
    std::vector<cuda::HostLayer> layers;
    for (size_t i = 0; i < value.size(); ++i) {
        layers.push_back({whole(value[i]->weight, mean[i]->weight, square[i]->weight),
                          whole(value[i]->bias, mean[i]->bias, square[i]->bias)});
    }
    return layers;
}

class CudaDevice : public Device {
  public:
    CudaDevice(const Sparse& cells, const Options& options, Weights& weights)
        : weights_(weights),
          engine_(cuda::make_engine({cells.start, cells.index.memptr(), cells.value.memptr()},
                                    options, host_layers(weights))) {}

    Loss step(const Minibatch& batch) override {
        const cuda::StepLoss parts =
            engine_->step({batch.step, batch.temperature, batch.rule}, batch.cells);
        return {parts.reconstruction, parts.kl, parts.l1};
    }

    void fetch_weights() override { engine_->fetch(host_layers(weights_)); }

  private:
    Weights& weights_;
    std::unique_ptr<cuda::Engine> engine_;
};

}  // namespace

std::string cuda_problem() { return cuda::problem(); }

std::unique_ptr<Device> make_cuda_device(const Sparse& cells, const Options& options,
                                         Weights& weights) {
    if (const std::string why = cuda_problem(); !why.empty()) {
        throw std::runtime_error("CUDA cannot be used: " + why);
    }
    return std::make_unique<CudaDevice>(cells, options, weights);
}

}  // namespace vasc::paper
