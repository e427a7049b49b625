// The decoder is trained on sampled points and read at their means, and has one law for all genes,
// so its chances of a zero are somewhat off. This measures by how much.
#pragma once

#include "recipes/fast/setup.h"

namespace vasc::fast {

// For Counts::calibration. `points` are the encoder's means of the set's cells.
Vector calibrate_zeros(const Model& model, const TrainingSet& set, const Matrix& points,
                       const Options& options);

}  // namespace vasc::fast
