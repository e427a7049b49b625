// Everything that the default recipe works out before its first step.
#pragma once

#include "model/model.h"
#include "recipes/fast/options.h"
#include "train/fit.h"

namespace vasc::fast {

// The cells are in a random order that no seed changes, so any run of them is a fair sample.
struct TrainingSet {
    Indices order;  // each cell's place in the input
    Design design;
    GeneLists gene_lists;
    Vector coverage;     // for each gene, the share of the cells whose batch measured it
    Matrix sizes;        // as in Prepared
    Sparse counts;       // cells x genes, in molecules
    Matrix scores;       // components x cells: the first layer's output, corrected for the design
    size_t n_local = 0;  // of those, the components that were found within groups

    Vector dropout_spread;        // the standard deviation that dropout gives each component
    Vector mean_share;            // of a cell's molecules, for each gene
    std::vector<double> chances;  // that a step decodes each gene; empty if it decodes all

    size_t n_cells() const { return order.size(); }
};

// Also fills in the parts of `model` that come before the encoder.
TrainingSet set_up(const Input& input, const Design& design, const Options& options,
                   const RunStage& stage, Model& model);

}  // namespace vasc::fast
