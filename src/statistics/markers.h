// Compares each group of cells with the other cells of its batches, gene by gene, in one pass.
//
// The Mann-Whitney statistic needs each gene's ranks. A cell has few distinct values, so its genes
// are bundled by value and only the bundles are sorted. A sweep up through them then meets every
// gene's values in order. A batch is swept once its last cell is in. If more is waiting than the
// budget allows, it is sorted into files, which the sweep merges.
#pragma once

#include <string>

#include "core/input.h"

namespace vasc {

// Genes x groups. The first three are summed over all pairs of a group's cell and another cell of
// the same batch.
struct MarkerSums {
    arma::mat wins;        // pairs in which the group's cell is the higher, ties counting half
    arma::mat own, other;  // the two cells' values
    arma::mat detected;    // cells of the group with a value above zero
};

// A column for each group, with its genes from the highest AUROC down.
struct Markers {
    IndexMatrix gene;
    arma::mat auroc, log2_fold_change, detected, detected_others;
};

struct MarkerDesign {
    size_t n_genes = 0, n_groups = 0;
    // For each cell, in the order in which they will come. The group `n_groups` is left out.
    Indices group, batch;
    double log_base = 0;  // in which values are logs, to be undone for the means; or 0
    size_t budget = 0;    // bytes of waiting cells to keep in memory
    size_t n_bands = 1;   // of genes, swept side by side; no result depends on it
    std::string prefix;   // of the paths of temporary files
};

// The genes that have one value in one cell.
struct Bundle {
    double value;
    uint32_t group, size;
    const uint32_t* genes;
};

class MarkerTally {
  public:
    explicit MarkerTally(MarkerDesign design);

    // The next cells, whose values are divided by their `divisors`.
    void add(const std::vector<RawCell>& cells, const arma::vec& divisors);

    size_t n_genes() const { return design_.n_genes; }
    size_t cells_left() const { return design_.group.size() - n_added_; }

    // Both means of a fold change get `pseudo_count`, as a share of a cell's total.
    Markers markers(double pseudo_count) const;

    // Sorted bundles in a file.
    struct Filed {
        std::string path;
        std::streamoff start;
        size_t n_bundles;
    };

  private:
    struct Batch {
        size_t cells_left = 0, bytes = 0;
        std::vector<Bundle> bundles;
        std::vector<Indices> genes;  // that the bundles point into
        std::vector<Filed> filed;
    };

    void file_away(Range batches);
    void finish(size_t batch);
    void release(Batch& batch);

    MarkerDesign design_;
    arma::mat sizes_;  // groups x batches
    std::vector<Batch> batches_;
    size_t n_added_ = 0, n_files_ = 0, bytes_ = 0;
    MarkerSums sums_;
};

}  // namespace vasc
