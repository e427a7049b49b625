// What each step of the published recipe does: an epoch is one pass over the cells, reshuffled.
#pragma once

#include "core/matrix.h"
#include "recipes/paper/options.h"
#include "simd/kernels.h"

namespace vasc::paper {

// Noise within a step is a function of a cell's slot in `cells` (see core/random.h):
//   dropout  uniform(subkey(make_key(seed, kDropout, step), gene), slot) < dropout drops the input
//   latent   normal(subkey(make_key(seed, kLatent, step), slot), dimension)
//   gate     uniform(subkey(make_key(seed, kGate, step), gene), slot)
struct Minibatch {
    size_t step = 0;
    Indices cells;
    float temperature = 1;
    simd::UpdateRule rule;
};

// `epoch` counts from 0.
float temperature_at(const Options& options, size_t epoch);

class Schedule {
  public:
    Schedule(size_t n_cells, const Options& options) : n_cells_(n_cells), options_(options) {}

    size_t steps_per_epoch() const;
    Minibatch plan(size_t step);

  private:
    size_t n_cells_;
    const Options& options_;
    Indices order_;  // of the cells, in epoch number order_epoch_
    size_t order_epoch_ = 0;
};

}  // namespace vasc::paper
