// The training cells' places, and where a new cell goes among them.
#pragma once

#include "core/matrix.h"

namespace vasc {

struct Atlas {
    Matrix latent, map;  // dimensions x cells; `map` is empty where the latent space is it
};

// Dimensions x cells. A cell's place depends on no other new cell, and a training cell gets its own.
Matrix place_on_map(const Atlas& atlas, const Matrix& latent);

}  // namespace vasc
