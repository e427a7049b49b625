// Fits one model of all batch variables and covariates to the first layer's scores: soft clusters
// that all batches share, and effects that are common to the clusters or a cluster's own.
// docs/methods.md gives the objective.
#pragma once

#include "corrections/experts.h"
#include "corrections/options.h"

namespace vasc {

struct Merged {
    Experts experts;
    std::vector<Indices> links;  // for each variable, as from link_batches()
};

Merged fit_mixture(const Matrix& scores, const Design& design, const MixtureOptions& options);

// The same model for one new batch and the training cells, which stay where they are. It has one
// effect, whose variable and level are the caller's to set, or none if the two are not linked.
Experts fit_new_batch(const Matrix& reference, const Matrix& cells, const MixtureOptions& options);

}  // namespace vasc
