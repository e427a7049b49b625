#include "inputs.h"

#include <stdexcept>

namespace vasc::harness {

Input input_from(const CountTable& counts, size_t n_cells, size_t n_genes) {
    if (n_cells > counts.rows.size()) {
        throw std::runtime_error("The checks need " + std::to_string(n_cells) + " cells or more.");
    }
    Input input;
    arma::uvec seen(counts.n_genes, arma::fill::zeros);
    for (size_t j = 0; j < n_cells; ++j) {
        const std::vector<int>& rows = counts.rows[j];
        input.cells.push_back({rows.data(), counts.values[j].data(), rows.size()});
        for (const int row : rows) seen[row] = 1;
    }
    const arma::uvec expressed = arma::find(seen);
    input.n_genes = std::min<size_t>(n_genes, expressed.n_elem);
    input.role.assign(counts.n_genes, kUnused);
    for (size_t g = 0; g < input.n_genes; ++g) {
        input.role[expressed[g * expressed.n_elem / input.n_genes]] = static_cast<int>(g);
    }
    return input;
}

// Keep in step with paperSettings() in R/recipes.R.
paper::Options published_options(size_t n_cells) {
    paper::Options options;
    options.seed = 1;
    options.n_latent = 2;
    options.encoder = {512, 128, 32};
    options.decoder = {32, 128, 512};
    options.dropout = 0.5F;
    options.l1 = 0.01F;
    options.learn_variance = n_cells > 1000;
    options.kl_weight = 1;
    options.zero_inflation = true;
    options.cooling = n_cells > 1000 ? 3e-4F : 0;
    options.coldest = 0.5F;
    options.renewal = 100;
    options.learning_rate = 1e-4F;
    options.batch_size = n_cells > 150 ? 256 : 32;
    options.min_epochs = 500;
    options.max_epochs = 5000;
    options.check_every = 50;
    options.min_improvement = 1;
    return options;
}

}  // namespace vasc::harness
