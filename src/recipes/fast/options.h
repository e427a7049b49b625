// The default recipe's own settings. Those that are 0 here get their values in R/recipes.R.
#pragma once

#include "map/layout.h"
#include "train/options.h"

namespace vasc::fast {

struct Options : TrainingOptions {
    // First layer.
    size_t n_pcs = 0;
    // Whether the data may add to `n_pcs`, and as many to the latent space's dimensions.
    bool adds_components = false, adds_dimensions = false;
    float noise_floor = 0;     // added to a gene's sampling variance before it is divided by
    float excess_power = 0;    // of the ratio of its variance to that, which it is multiplied by
    float score_variance = 0;  // of all components together

    float batch_strength = 1;

    // Network and training.
    float start_log_variance = 0;
    size_t sampled_genes = 0;   // decoded in a step
    float gene_prior = 0;       // the precision of the prior on the genes' weights
    float likelihood_rate = 0;  // relative to the learning rate
    size_t epoch_steps = 0;
    float cool_down = 0;  // the share of the steps in which the rate falls to zero

    // Results.
    size_t calibration_cells = 128;  // on which the chances of a zero are checked
    LayoutOptions layout;
};

}  // namespace vasc::fast
