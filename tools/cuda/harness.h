// The parts of the test program for the CUDA back end. docs/gpu.md says how to run it.
#pragma once

#include <string>
#include <vector>

#include "train/setup.h"

namespace vasc::harness {

struct Counts {
    size_t n_genes = 0;
    std::vector<std::vector<int>> rows;  // for each cell
    std::vector<std::vector<double>> values;
};

Counts read_counts(const std::string& path);

// The first `n_cells`, and at most `n_genes` spread evenly over those that they express.
Setup set_up_part(const Counts& counts, size_t n_cells, size_t n_genes);

Options paper_recipe(size_t n_cells);

// Each prints its findings, and returns whether all were as they must be.
bool check_small(const Counts& counts);
bool check_whole(const Counts& counts);
bool time_fit(const Counts& counts, const std::string& map_path);

// Bytes read and written per second in a large copy within the device.
double copy_bandwidth();

}  // namespace vasc::harness
