// The novelty of a batch's cells, which are judged in groups.
#pragma once

#include "labels/matching.h"

namespace vasc {

struct JudgedBatch {
    std::vector<Indices> groups;  // the cells of each
    Matrix misfit;                // as in Matches
    Vector novelty;               // for each cell, its group's
};

// The groups are found and pooled in a `sample` of the batch, whose cells are the `sampled` columns
// of `latent`. The other cells join the nearest group. Where the states have no
// shares, nothing is compared: the batch is one group, which fits them all.
JudgedBatch judge_batch(const Model& model, const States& states, const Prepared& sample,
                        const Indices& sampled, const Matrix& latent);

}  // namespace vasc
