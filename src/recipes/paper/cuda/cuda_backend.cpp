// Hands Armadillo's objects to the engine as plain pointers, so that nvcc sees no Armadillo or R.
#include "cuda/cuda_backend.h"

#include <stdexcept>

namespace vasc::cuda {
namespace {

std::vector<HostLayer> host_layers(Weights& weights) {
    const auto run = [](Matrix& value, Matrix& mean, Matrix& square) {
        return simd::Weights{value.memptr(), mean.empty() ? nullptr : mean.memptr(),
                             square.memptr(), value.n_elem};
    };
    const auto value = weights.value.layers(), mean = weights.mean.layers(),
               square = weights.square.layers();
    std::vector<HostLayer> layers;
    for (size_t i = 0; i < value.size(); ++i) {
        layers.push_back({run(value[i]->weight, mean[i]->weight, square[i]->weight),
                          run(value[i]->bias, mean[i]->bias, square[i]->bias)});
    }
    return layers;
}

class CudaBackend : public Backend {
  public:
    CudaBackend(const Sparse& x, const Options& options, Weights& weights)
        : weights_(weights),
          engine_(make_engine({x.start, x.index.memptr(), x.value.memptr()}, options,
                              host_layers(weights))) {}

    Loss step(const Minibatch& batch) override {
        const StepLoss parts =
            engine_->step({batch.step, batch.temperature, batch.rule}, batch.cells);
        Loss loss(arma::fill::zeros);
        loss[kReconstruction] = parts.reconstruction;
        loss[kKl] = parts.kl;
        loss[kL1] = parts.l1;
        return loss;
    }

    void fetch_weights() override { engine_->fetch(host_layers(weights_)); }

  private:
    Weights& weights_;
    std::unique_ptr<Engine> engine_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const TrainingSet& set, const Options& options,
                                      Weights& weights) {
    if (options.solved_input() || set.n_batches > 0) {
        throw std::invalid_argument("The CUDA back end trains the published recipe only.");
    }
    if (const std::string why = problem(); !why.empty()) {
        throw std::runtime_error("CUDA cannot be used: " + why);
    }
    return std::make_unique<CudaBackend>(set.by_cell, options, weights);
}

}  // namespace vasc::cuda
