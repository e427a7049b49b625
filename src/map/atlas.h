// The training cells' places, and where a new cell goes among them.
#pragma once

#include "core/matrix.h"

namespace vasc {

// Cells within this squared distance in the latent space differ by rounding alone.
constexpr float kSameCell = 1e-5F;

struct Atlas {
    Matrix latent, map;  // dimensions x cells; `map` is empty where the latent space is it
    // One row, joined to `latent`, in which new cells have 0. It is larger for cells in the thick
    // of their group, which would otherwise be the nearest to every new cell.
    Matrix handicap;
    float spacing = 0;         // the usual distance to the fifth nearest cell on the map
    size_t n_neighbours = 10;  // in the latent space, that place a new cell
    // Squared lengths on the map: how far a group reaches, and how far a place within it.
    float group_reach = 3, local_reach = 0.15F;

    bool is_sound() const {
        return latent.n_cols > 1 && n_neighbours > 0 &&
               (map.empty() || (map.n_cols == latent.n_cols &&
                                arma::size(handicap) == arma::size(1, latent.n_cols)));
    }
    VASC_SAVED(latent, map, handicap, n_neighbours, group_reach, local_reach, spacing)
};

// The map, with each cell that hangs between groups moved into the one that holds most of its
// neighbours. `near` lists them, nearest first.
Matrix settle_strays(const Atlas& atlas, const IndexMatrix& near);

// Dimensions x cells. A cell's place depends on no other new cell, and a training cell gets its
// own.
Matrix place_on_map(const Atlas& atlas, const Matrix& latent);

}  // namespace vasc
