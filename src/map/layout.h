// From a latent space to a map. Cells are drawn to their neighbours, push each other away, and are
// held loosely to a start that keeps their distances.
#pragma once

#include "map/atlas.h"

namespace vasc {

// Lengths are in units of the reach of the attraction, which falls as 1 / (1 + d^2).
struct LayoutOptions {
    // Users set these, and their values live in R/recipes.R.
    size_t n_dimensions = 0;
    size_t n_neighbours = 0;
    float neighbour_weight = 0;  // of the attraction, against the repulsion
    float anchor_weight = 0;     // of the hold, against the attraction

    // A neighbour counts by its rank to this power, and this many times more if it is mutual.
    float rank_power = -0.5F, mutual_gain = 2.6F;
    // A link counts by each cell's total weight to this power, so that a cell which is many others'
    // neighbour does not draw them into a knot.
    float degree_power = -0.22F;
    // The share of the attraction that never fades. It keeps a trajectory from tearing.
    float lasting_pull = 0.048F;

    // The start keeps distances in so many leading components, at this root mean square radius.
    size_t start_components = 16;
    float start_radius = 7.8F;
    // Fewer cells than this leave room to spare, so the radius grows by their ratio to this power.
    float roomy_below = 1750, roomy_power = 0.6F;
    // Rounds of averaging over neighbours, which draw groups apart that overlap at the start.
    int smoothing = 22;

    // A cell repels by the crowding of its start to this power, so that a large group stays
    // compact.
    float crowding_power = -0.81F;
    float repulsion = 4, softening = 0.025F;
    size_t repelling_cells = 128;  // in each round, in random groups of this many

    size_t rounds = 160;
    float momentum = 0.8F;
    // The attraction starts this much stronger, and eases over this share of the rounds. In the
    // rest of them the steps shrink to nothing.
    float exaggeration = 2.3F, early_share = 0.36F;
};

// The map is centred and widest first. The start follows the distances in `outline`. The
// cells must be in random order. No seed changes the result, and equal cells get one place.
Atlas lay_out(const Matrix& latent, const Matrix& outline, const LayoutOptions& options);

}  // namespace vasc
