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
    float rank_power = -0.65F, mutual_gain = 2.6F;
    // The share of the attraction that never fades. It keeps a trajectory from tearing.
    float lasting_pull = 0.02F;

    // The start keeps distances in so many leading components, at this root mean square radius.
    size_t start_components = 14;
    float start_radius = 5.6F;
    // Fewer cells than this leave room to spare, so the radius grows by their ratio to this power.
    float roomy_below = 1500, roomy_power = 0.62F;
    // Rounds of averaging over neighbours, which draw groups apart that overlap at the start.
    int smoothing = 15;

    // A cell repels by the crowding of its start to this power, so that a large group stays
    // compact.
    float crowding_power = -0.69F;
    float repulsion = 2.3F, softening = 0.025F;
    size_t repelling_cells = 128;  // in each round, in random groups of this many

    size_t rounds = 160;
    float momentum = 0.8F;
    // The attraction starts this much stronger, and eases over this share of the rounds. In the
    // rest of them the steps shrink to nothing.
    float exaggeration = 4.5F, early_share = 0.4F;
};

// The map is centred and widest first. The start follows the distances in `outline`. The
// cells must be in random order. No seed changes the result, and equal cells get one place.
Atlas lay_out(const Matrix& latent, const Matrix& outline, const LayoutOptions& options);

}  // namespace vasc
