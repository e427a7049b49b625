// The constants of labels and novelty, which a model keeps.
#pragma once

#include "core/matrix.h"

namespace vasc {

struct NoveltyOptions {
    size_t n_components = 20;  // the leading ones, in which cells are compared
    size_t n_neighbours = 15;  // whose mean is decoded
    size_t n_gap_neighbours = 5;
    float least_share = 0.03F;  // that any gene is expected to have, times the number of genes

    bool is_sound() const { return std::min({n_components, n_neighbours, n_gap_neighbours}) > 0; }
    VASC_SAVED(n_components, n_neighbours, n_gap_neighbours, least_share)
};

}  // namespace vasc
