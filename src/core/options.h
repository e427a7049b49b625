// Everything that a recipe decides. The values live in R/recipes.R and nowhere else.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace vasc {

struct Options {
    uint32_t seed = 0;

    // Network.
    size_t n_latent = 0;
    size_t n_pcs = 0;             // 0 trains the first layer on genes; otherwise PCA solves it
    std::vector<size_t> encoder;  // hidden widths; the first is linear when it reads genes
    std::vector<size_t> decoder;
    bool learn_variance = false;  // otherwise the log-variance is 1
    float latent_scale = 1;       // the mean is this times the encoder's output
    float dropout = 0;            // of genes; behind a solved layer, noise of the same variance
    bool zero_inflation = false;
    bool clip_output = false;
    bool anneal = false;  // lower the gate's temperature with the epoch

    // Loss.
    float l1 = 0;
    float kl_weight = 0;
    size_t sampled_genes = 0;  // decoded in a step; 0 is all
    size_t decoded_cells = 0;  // of a minibatch, behind a solved layer
    size_t n_neighbours = 0;
    float neighbour_weight = 0;  // of the coarse scale; this and the next three are relative
    float detail_weight = 0, distance_weight = 0, anchor_weight = 0;

    // Optimiser and schedule.
    bool adam = false;  // otherwise RMSprop
    float learning_rate = 0;
    size_t batch_size = 0;
    size_t epoch_steps = 0;  // behind a solved layer; otherwise an epoch is one pass over the cells
    size_t min_epochs = 0, max_epochs = 0;
    size_t check_every = 0;
    float min_improvement = 0;

    bool solved_input() const { return n_pcs > 0; }

    // The most cells that a step draws, encodes (partners too) and decodes.
    size_t most_drawn(size_t n_cells) const {
        return std::min(batch_size, solved_input() ? (n_cells + 1) / 2 : n_cells);
    }
    size_t most_encoded(size_t n_cells) const {
        return most_drawn(n_cells) * (solved_input() ? 2 : 1);
    }
    size_t most_decoded(size_t n_cells) const {
        return solved_input() ? std::min(decoded_cells, most_drawn(n_cells)) : most_drawn(n_cells);
    }
};

}  // namespace vasc
