#include "recipes/paper/recipe.h"

#include "recipes/paper/device.h"

namespace vasc::paper {
namespace {

class PaperStepper : public Stepper {
  public:
    PaperStepper(const Sparse& cells, const Options& options, Weights& weights)
        : schedule_(cells.n_cols(), options),
          device_((options.on_cuda ? make_cuda_device : make_cpu_device)(cells, options, weights)) {
    }

    size_t steps_per_epoch() const override { return schedule_.steps_per_epoch(); }

    StepResult step(size_t number) override {
        const Minibatch batch = schedule_.plan(number);
        return {device_->step(batch), batch.cells.size()};
    }

    void fetch_weights() override { device_->fetch_weights(); }

  private:
    Schedule schedule_;
    std::unique_ptr<Device> device_;
};

Network zero_network(size_t n_genes, const Options& options) {
    std::vector<size_t> encoder = options.encoder;
    encoder.push_back(options.n_latent * (options.learn_variance ? 2 : 1));
    return {zero_layers(n_genes, encoder),
            zero_layers(options.n_latent, options.decoder),
            {zeros(options.decoder.back(), n_genes), arma::zeros<Vector>(n_genes)},
            {}};
}

}  // namespace

void PaperRecipe::set_up(const RunStage& stage) {
    stage("preprocessing", [&] { cells_ = prepare(input_); });
}

Weights PaperRecipe::starting_weights() const {
    const auto blank = [&] { return zero_network(input_.n_genes, options_); };
    Weights weights{blank(), blank(), {}};
    weights.mean = options_.adam ? blank() : empty_like(weights.value);
    size_t place = 0;
    for (Layer* layer : weights.value.layers()) randomise(*layer, options_.seed, place++);
    return weights;
}

std::unique_ptr<Stepper> PaperRecipe::make_stepper(Weights& weights) const {
    return std::make_unique<PaperStepper>(cells_.x, options_, weights);
}

// The encoder's means are both the latent space and the map.
Fitted PaperRecipe::finish(Network network, size_t epochs, const RunStage& stage) const {
    Fitted out;
    Model& model = out.model;
    stage("map", [&] {
        model.depth = input_.depth;
        model.first.layer = std::move(network.encoder.front());
        Sparse by_gene;
        transpose(cells_.x, first_indices(cells_.x.n_cols()), by_gene);
        model.first.moments = gene_moments(by_gene, inverse_lengths(cells_.x, {}));
        network.encoder.erase(network.encoder.begin());
        model.network = std::move(network);
        model.readout = GatedValues{options_.zero_inflation, temperature_at(options_, epochs - 1)};
        model.n_latent = options_.n_latent;
        out.cells = place(model, apply(model.first, cells_.x), cells_.sizes);
        model.atlas.latent = out.cells.latent;
    });
    return out;
}

}  // namespace vasc::paper
