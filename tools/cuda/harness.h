// The parts of the test program for the CUDA back end. docs/gpu.md says how to run it.
#pragma once

#include <string>

#include "../engine/inputs.h"

namespace vasc::harness {

CountTable read_counts(const std::string& path);

// Each prints its findings, and returns whether all were as they must be.
bool check_small(const CountTable& counts);
bool check_whole(const CountTable& counts);
bool time_fit(const CountTable& counts, const std::string& map_path);

// Bytes read and written per second in a large copy within the device.
double copy_bandwidth();

}  // namespace vasc::harness
