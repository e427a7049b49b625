// The training cells' places, and where a new cell goes among them.
#pragma once

#include "linalg/nearest.h"

namespace vasc {

// Cells within this squared distance in the latent space differ by rounding alone.
constexpr float kSameCell = 1e-9F;

struct Atlas {
    Matrix latent, map;  // dimensions x cells; `map` is empty where the latent space is it
    // One row: a correction for hubs, which would be the nearest to every new cell. Its square is
    // added to the squared distance from a new cell.
    Matrix handicap;
    size_t n_neighbours = 1;  // in the latent space, that place a new cell
    // Other cells whose places are on record, and stand. They are neighbours to no cell.
    Matrix other_latent{}, other_map{};

    bool is_sound() const {
        return latent.n_cols > 1 && n_neighbours > 0 && other_latent.n_cols == other_map.n_cols &&
               (other_map.n_cols == 0 ||
                (other_latent.n_rows == latent.n_rows && other_map.n_rows == map.n_rows)) &&
               (map.empty() || (map.n_cols == latent.n_cols &&
                                arma::size(handicap) == arma::size(1, latent.n_cols)));
    }
    VASC_SAVED(latent, map, handicap, n_neighbours, other_latent, other_map)
};

// In many dimensions a few central cells, the hubs, are nearest to all others, and would draw new
// cells into the groups' cores. So each cell's mean squared distance to its neighbours is taken off
// its distances, as in CSLS (Conneau et al. 2018). `as_new` is where those would lie as new cells.
Matrix hub_handicaps(const IndexMatrix& near, const Matrix& latent, const Matrix& as_new);

// Dimensions x cells. A training cell gets its own place. Any other goes to the weighted mode of
// its neighbours' places, which depends on no other new cell.
Matrix place_on_map(const Atlas& atlas, const Matrix& latent);

}  // namespace vasc
