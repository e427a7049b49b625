// Cells as the bindings hand them to a fitted model.
#pragma once

#include "r_saved.h"

namespace vasc::r {

constexpr const char* kMisfitCells = "The model is damaged: its cells do not fit it.";

inline Design design_for(const Model& model, const Rcpp::List& given, size_t n_cells) {
    Design design = as_design(given, n_cells);
    require(design.covariates.n_rows == model.design.n_covariates &&
                design.batches.n_rows >= model.design.n_levels.size(),
            "The model is damaged: its batches or covariates differ.");
    return design;
}

inline Rcpp::NumericVector wrap_vector(const Vector& x) { return {x.begin(), x.end()}; }

// `cells` is list(blocks, reading, design).
struct NewCells {
    NewCells(const Model& model, const Rcpp::List& cells)
        : input(as_input(cells["blocks"], cells["reading"])),
          design(design_for(model, cells["design"], input.cells.size())) {
        require(input.n_genes == model.n_genes(), "The model is damaged: its genes differ.");
        input.depth = model.depth;
    }

    Input input;
    Design design;
};

}  // namespace vasc::r
