// A fitted correction for batches and covariates, which is a mixture of linear experts: a cell's
// scores give it a share in each cluster, and it moves by the blend of the clusters' moves. A cell
// needs no other cell for this.
#pragma once

#include "corrections/design.h"
#include "linalg/product.h"

namespace vasc {

// What one level of one batch variable adds.
struct BatchEffect {
    size_t variable = 0, level = 0;
    Vector logits;  // for each cluster
    Matrix moves;   // components x clusters
    VASC_SAVED(variable, level, logits, moves)
};

struct Experts {
    Affine gate;  // from a cell's scores, then its covariates, to the clusters' logits
    std::vector<BatchEffect> batches;  // a level that is not listed adds nothing
    std::vector<Matrix> slopes;        // for each covariate, components x clusters: moves per unit

    bool fits(size_t n_components, size_t n_covariates) const;
    VASC_SAVED(gate, batches, slopes)
};

// Turns each column of logits into shares that sum to 1.
Matrix softmax(Matrix logits);

void add_to_columns(const Matrix& values, const Indices& columns, Matrix& x);

// Components x cells.
Matrix moves_of(const Experts& experts, const Matrix& scores, const Design& design);

}  // namespace vasc
