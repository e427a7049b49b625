// The training cells' places, and where a new cell goes among them.
#pragma once

#include "core/matrix.h"

namespace vasc {

// Cells within this squared distance in the latent space differ by rounding alone.
constexpr float kSameCell = 1e-9F;

struct Atlas {
    Matrix latent, map;       // dimensions x cells; `map` is empty where the latent space is it
    size_t n_neighbours = 1;  // in the latent space, that place a new cell
    Matrix handicap;          // no rows

    bool is_sound() const {
        return latent.n_cols > 1 && n_neighbours > 0 &&
               (map.empty() || map.n_cols == latent.n_cols);
    }
    VASC_SAVED(latent, map, n_neighbours)
};

// Dimensions x cells. A cell goes to the geometric median of its neighbours' places, with
// Shepard's inverse-distance weights. So its place depends on no other new cell, and a training
// cell gets its own.
Matrix place_on_map(const Atlas& atlas, const Matrix& latent);

}  // namespace vasc
