// The constants of labels and novelty, which a model keeps.
#pragma once

#include "core/matrix.h"

namespace vasc {

// Users' thresholds rest on this: a higher novelty is novel.
constexpr float kNovel = 3;

struct NoveltyOptions {
    // Groups of cells.
    size_t most_cells = 20000;   // of a batch, whose expression is pooled
    float groups_per_root = 2;   // n cells are cut into this many groups, times the root of n
    float pseudo_share = 0.2F;   // added before the log, in units of the mean gene's share
    float standard_errors = 2;   // of a group's mean, that are put down to chance
    float tolerance = 0.1F;      // the distance from a state that is novel within one lab
    float lab_tolerance = 0.6F;  // added to that for each unit of the lab's variance
    float most_misfit = 0.1F;    // one less the correlation that is novel in a batch of one type

    // Cells alone.
    size_t n_neighbours = 10;
    float local_share = 0.5F;  // of the neighbours' own log gap, taken off a cell's

    // Votes.
    float evidence = 100;        // the power of a state's misfit, by which its voters are weighed
    float least_labels = 0.15F;  // share of the usual labels, below which a region is unlabelled

    bool is_sound() const {
        const auto within = [](float x, float most) { return x > 0 && x <= most; };
        return most_cells > 0 && n_neighbours > 0 && within(groups_per_root, 100) &&
               within(pseudo_share, 100) && within(tolerance, 100) && within(most_misfit, 100) &&
               lab_tolerance >= 0 && evidence >= 0;
    }
    VASC_SAVED(most_cells, groups_per_root, pseudo_share, standard_errors, tolerance, lab_tolerance,
               most_misfit, n_neighbours, local_share, evidence, least_labels)
};

}  // namespace vasc
