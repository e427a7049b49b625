// Users' cells as R holds them, viewed in place.
#pragma once

#include "core/matrix.h"

namespace vasc {

struct RawCell {
    const int* row;  // increasing
    const double* value;
    size_t size;
};

// What a row of the input is to the model, where it is not one of its genes.
enum Role : int {
    kSilent = -1,   // chosen, but zero in every training cell
    kUnused = -2,   // left out by the user; still counts toward a cell's depth
    kUnknown = -3,  // absent from the training data
};

// Which of the model's genes each cell's batch measured. Both are empty if all measured all.
struct GeneLists {
    Indices of_cell;
    Matrix measured;  // lists x genes: 1 or 0

    bool is_partial(size_t gene) const {
        return !measured.empty() && !arma::all(measured.col(gene));
    }
    float has(size_t cell, size_t gene) const {
        return measured.empty() ? 1 : measured.at(of_cell[cell], gene);
    }
    GeneLists of_cells(const Indices& cells) const {
        return {of_cell.empty() ? Indices() : elements_of(of_cell, cells), measured};
    }
};

struct Input {
    std::vector<RawCell> cells;
    std::vector<int> role;  // for each row, a gene of the model or a Role
    size_t n_genes = 0;     // of the model
    bool logged = false;    // the values are the model's logs already
    double log_base = 0;  // the values are logs in this base, to be undone first; 0 if they are not
    // The share of a typical cell's total that lies in these rows, where others were not measured.
    double measured_share = 1;
    // For each row, whether some training batch did not measure it; empty if all did. Such a row
    // counts toward no cell's depth, and the first layer does not read it.
    std::vector<bool> partial;
    GeneLists gene_lists;            // of training cells only
    double molecule_quantile = 0.2;  // see one_molecule()
    double depth = 0;  // the total that cells are scaled to before the log; 0 for none

    bool counts_toward_depth(int row) const {
        return role[row] != kUnknown && (partial.empty() || !partial[row]);
    }
};

}  // namespace vasc
