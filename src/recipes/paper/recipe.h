// VASC as Wang and Gu published it. docs/methods.md gives the maths.
#pragma once

#include "recipes/paper/options.h"
#include "train/fit.h"

namespace vasc::paper {

class PaperRecipe : public Recipe {
  public:
    PaperRecipe(Input input, Options options)
        : input_(std::move(input)), options_(std::move(options)) {}

    const TrainingOptions& options() const override { return options_; }
    void set_up(const RunStage& stage) override;
    Weights starting_weights() const override;
    std::unique_ptr<Stepper> make_stepper(Weights& weights) const override;
    Fitted finish(Network network, size_t epochs, const RunStage& stage) const override;

    // After set_up().
    const Sparse& cells() const { return cells_.x; }

  private:
    Input input_;
    Options options_;
    Prepared cells_;
};

}  // namespace vasc::paper
