// What each step does, as a function of its number alone, so that a fit can resume anywhere.
#pragma once

#include "train/gene_sampling.h"

namespace vasc {

// `epoch` counts from 0.
float temperature_at(const Options& options, size_t epoch);

class Schedule {
  public:
    Schedule(const TrainingSet& set, const Options& options);

    size_t steps_per_epoch() const { return steps_per_epoch_; }
    const Minibatch& plan(size_t step);

  private:
    void take_next_cells(size_t step);
    void draw_pairs(size_t step);
    void set_layout_weights(float progress);
    simd::UpdateRule update_rule(size_t step, float progress) const;

    const TrainingSet& set_;
    const Options& options_;
    size_t steps_per_epoch_;
    GeneSampler genes_;
    Indices order_;  // of the cells, in pass number order_pass_
    size_t order_pass_ = 0;
    Minibatch batch_;
};

}  // namespace vasc
