// Groups of like cells and their expression: the reference's states, and a query's groups. Shares
// are in units of the mean share of the genes that the query measured.
#pragma once

#include "linalg/clusters.h"
#include "model/model.h"

namespace vasc {

// Small clusters in the latent space.
Clusters find_groups(const Matrix& latent, const NoveltyOptions& options);

// The groups of the training cells. They need no labels, so a label may hold many.
struct States {
    Clusters clusters;
    std::vector<bool> measured;  // for each of the model's genes: by the query and by all batches
    Indices genes;               // those of them that are above the mean share in some state
    Matrix shares;               // genes x states, by the decoder; empty unless it decodes counts
};

// `role` is the query's, as in Input.
States find_states(const Model& model, const std::vector<int>& role);

// Genes of the states x groups.
struct Pooled {
    Matrix mean, error;  // of the cells' shares, and its standard error
    Vector sizes;        // each group's number of cells
};

// `depth` is the model's.
Pooled pool(const States& states, const Prepared& cells, const std::vector<Indices>& groups,
            double depth);

}  // namespace vasc
