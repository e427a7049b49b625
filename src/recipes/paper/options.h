// The published recipe's own settings. Their values live in R/recipes.R and nowhere else.
#pragma once

#include <algorithm>

#include "train/options.h"

namespace vasc::paper {

// The first width of the encoder is that of the linear layer that reads the genes.
struct Options : TrainingOptions {
    float l1 = 0;  // the penalty on that layer

    // The gate's temperature is exp(-cooling * epoch), renewed so often and never below `coldest`.
    float cooling = 0, coldest = 0;
    size_t renewal = 1;

    bool on_cuda = false;

    size_t most_cells(size_t n_cells) const { return std::min(batch_size, n_cells); }
};

}  // namespace vasc::paper
