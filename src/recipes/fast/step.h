// The default recipe's network: where it starts, and one step of its training.
#pragma once

#include "recipes/fast/gene_sampling.h"
#include "recipes/fast/setup.h"

#include "layers/autoencoder.h"

namespace vasc::fast {

Weights starting_weights(const TrainingSet& set, const DesignCode& design, const Options& options);

// Noise within a step is a function of a cell's slot in the minibatch (see core/random.h):
//   dropout    uniform(subkey(make_key(seed, kInput, step), slot), component)
//   latent     normal(subkey(make_key(seed, kLatent, step), slot), dimension)
class Step : public Stepper {
  public:
    // All four must outlive it.
    Step(const TrainingSet& set, const DesignCode& design, const Options& options,
         Weights& weights);

    size_t steps_per_epoch() const override { return options_.epoch_steps; }
    StepResult step(size_t number) override;

  private:
    float rate_at(size_t number) const;
    void feed(size_t number, size_t first, Range slots, const Autoencoder::Inputs& inputs);

    const TrainingSet& set_;
    const DesignCode& design_;
    const Options& options_;
    Weights& weights_;
    Vector depths_;    // of the minibatch's cells
    GeneLists lists_;  // likewise
    GeneSampler sampler_;
    GeneSample sample_;
    Autoencoder network_;
};

}  // namespace vasc::fast
