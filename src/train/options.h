// The settings that every recipe has. Their values live in R/recipes.R and nowhere else.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace vasc {

struct TrainingOptions {
    uint32_t seed = 0;

    size_t n_latent = 0;
    std::vector<size_t> encoder, decoder;  // hidden widths
    bool learn_variance = false;           // otherwise the log-variance is 1
    float dropout = 0;                     // the share of genes hidden from the encoder
    bool zero_inflation = false;
    float kl_weight = 0;

    bool adam = false;  // otherwise RMSprop
    float learning_rate = 0;
    size_t batch_size = 0;

    size_t min_epochs = 0, max_epochs = 0;
    size_t check_every = 0;  // 0 trains to the last epoch
    float min_improvement = 0;
};

}  // namespace vasc
