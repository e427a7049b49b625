// Removes from the first layer's scores what a cell owes to its depth alone. Logs of few molecules
// are not those of many, however they are scaled.
#pragma once

#include "layers/first_layer.h"

namespace vasc {

// At each of some depths, the change that gives scores the values expected at the median depth.
struct DepthCorrection {
    Vector log_molecules;         // evenly spaced and increasing; empty for no correction
    std::vector<Affine> changes;  // one for each
    VASC_SAVED(log_molecules, changes)
};

// Works the changes out for a few kinds of cell, from Poisson sampling of their pooled profiles, so
// a type that really is larger than another loses nothing. `counts` is cells x genes.
DepthCorrection fit_depth_correction(const FirstLayer& first, const Sparse& counts,
                                     const Matrix& scores, const Vector& molecules, float depth);

void correct_depth(const DepthCorrection& correction, const Vector& molecules, Matrix& scores);

}  // namespace vasc
