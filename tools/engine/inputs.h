// What R supplies in the package, for the test programs that run without it.
#pragma once

#include "recipes/paper/recipe.h"

namespace vasc::harness {

struct CountTable {
    size_t n_genes = 0;
    std::vector<std::vector<int>> rows;  // for each cell, increasing
    std::vector<std::vector<double>> values;
};

// A view of the first `n_cells`, and of at most `n_genes` spread evenly over those they express.
Input input_from(const CountTable& counts, size_t n_cells, size_t n_genes);

paper::Options published_options(size_t n_cells);

}  // namespace vasc::harness
