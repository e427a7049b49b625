// One step of the published recipe on the CPU.
#include "core/random.h"
#include "layers/autoencoder.h"
#include "layers/gene_layer.h"
#include "recipes/paper/device.h"

namespace vasc::paper {
namespace {

class CpuDevice : public Device {
  public:
    CpuDevice(const Sparse& cells, const Options& options, Weights& weights)
        : cells_(cells),
          options_(options),
          capacity_(options.most_cells(cells.n_cols())),
          genes_(trainable(weights, &Network::encoder).front(), options.dropout, options.l1,
                 capacity_),
          network_(weights,
                   Latent(options.n_latent,
                          options.learn_variance ? Variance::kSoftplus : Variance::kFixed,
                          options.kl_weight, capacity_),
                   {1, cells.n_rows, capacity_}) {}

    Loss step(const Minibatch& batch) override {
        const auto key = [&](Purpose purpose) {
            return make_key(options_.seed, purpose, batch.step);
        };
        transpose(cells_, batch.cells, by_gene_);
        genes_.forward(by_gene_, key(Purpose::kDropout));
        const auto feed = [&](Range slots, const Autoencoder::Inputs& inputs) {
            genes_.collect(slots, inputs.encoder);
            for (size_t slot = slots.begin; slot < slots.end; ++slot) {
                for (size_t d = 0; d < options_.n_latent; ++d) {
                    inputs.noise.at(d, slot) = normal(subkey(key(Purpose::kLatent), slot), d);
                }
            }
        };
        const GatedEntropy likelihood({options_.zero_inflation, batch.temperature},
                                      key(Purpose::kGate));
        const GeneSample all_genes;
        const Autoencoder::Result result = network_.step(
            feed, {{by_gene_, 0, batch.cells.size()}, all_genes, likelihood, batch.rule},
            batch.rule);
        const double l1 = genes_.backward(by_gene_, network_.input_gradient(), batch.rule);
        return {result.output.reconstruction, result.kl, l1};
    }

  private:
    const Sparse& cells_;
    const Options& options_;
    size_t capacity_;
    GeneLayer genes_;
    Autoencoder network_;
    Sparse by_gene_;  // the minibatch
};

}  // namespace

std::unique_ptr<Device> make_cpu_device(const Sparse& cells, const Options& options,
                                        Weights& weights) {
    return std::make_unique<CpuDevice>(cells, options, weights);
}

}  // namespace vasc::paper
