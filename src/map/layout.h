// From a latent space to a map: neighbour embedding with t-SNE's repulsion, attraction at every
// scale, and a weak stress term that keeps long distances.
#pragma once

#include "map/atlas.h"

namespace vasc {

// Lengths are in units of the repulsion's kernel, 1 / (1 + d^2).
struct LayoutOptions {
    // Users set these, and their values live in R/recipes.R.
    size_t n_dimensions = 0;
    size_t n_neighbours = 0;
    float neighbour_weight = 0;  // of the attraction between those neighbours
    float anchor_weight = 0;     // of the stress

    // The width of the attraction's kernel. At t-SNE's 1, a trajectory tears into its samples.
    float reach = 2;
    float start_radius = 10;      // the root mean square length of the outline at the start
    size_t repelling_cells = 64;  // in each round, cells repel within random groups of this size
    size_t rounds = 150;
    float momentum = 0.8F;
};

// The map is centred and widest first. Near neighbours are those in `latent`. Its unit length
// distorts long distances, so the wider scales, the stress and the start use `outline`, whose
// leading rows must be its widest. Neither a seed nor the cells' order matters, and equal cells get
// one place. `as_new` is for hub_handicaps().
Atlas lay_out(const Matrix& latent, const Matrix& as_new, const Matrix& outline,
              const LayoutOptions& options);

}  // namespace vasc
