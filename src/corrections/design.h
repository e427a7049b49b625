// What is known of cells besides their expression, and is to be kept out of the latent space.
#pragma once

#include "core/matrix.h"

namespace vasc {

struct Design {
    IndexMatrix batches;  // variables x cells: levels, counted from 0
    Matrix covariates;    // covariates x cells, standardised over the training cells
    // Empty, or for each training cell a label counted from 1, or 0 for none.
    Indices labels;

    Design of_cells(const Indices& cells) const;
    Indices cells_of(size_t variable, size_t level) const;
    // Orders that the values alone decide, so that the user's does not matter. Variables with the
    // fewest levels come first, so that a lab's effect is not shared out among its donors.
    Indices variables_in_order() const;
    Indices covariates_in_order() const;
};

// Rows x labels: the sums of the columns of `x`. Those of cells without a label are left out.
Matrix sum_by_label(const Matrix& x, const Indices& labels);

// How the decoder is told a design: each covariate, then an indicator for each level of each
// variable. A level that it was not trained on is told as the average of those that it was.
struct DesignCode {
    size_t n_covariates = 0;
    Indices n_levels;  // for each variable
    Indices covariate_order, variable_order;

    bool is_sound() const;
    size_t size() const;
    void write(const Design& design, size_t cell, float* out) const;
    // Cells of average covariates and of no known batch.
    Design neutral(size_t n_cells) const;
    VASC_SAVED(n_covariates, n_levels, covariate_order, variable_order)
};

DesignCode code_for(const Design& design);

}  // namespace vasc
