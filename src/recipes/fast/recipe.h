// The default recipe. docs/methods.md gives the maths; read setup, step and latent_space in order.
#pragma once

#include "recipes/fast/setup.h"

namespace vasc::fast {

class FastRecipe : public Recipe {
  public:
    FastRecipe(Input input, Design design, Options options)
        : input_(std::move(input)), design_(std::move(design)), options_(std::move(options)) {}

    const TrainingOptions& options() const override { return options_; }
    void set_up(const RunStage& stage) override;
    Weights starting_weights() const override;
    std::unique_ptr<Stepper> make_stepper(Weights& weights) const override;
    Fitted finish(Network network, size_t epochs, const RunStage& stage) const override;

    // After set_up().
    const TrainingSet& cells() const { return set_; }

  private:
    Input input_;
    Design design_;
    Options options_;
    TrainingSet set_;
    Merging merging_;
    Model start_;  // the parts that set_up() solves
};

}  // namespace vasc::fast
