// What R supplies in the package: the cells and the recipe.
#include <fstream>
#include <sstream>

#include "harness.h"

namespace vasc::harness {

// Keep in step with paperRecipe() in R/recipes.R.
Options paper_recipe(size_t n_cells) {
    Options options;
    options.seed = 1;
    options.n_latent = 2;
    options.encoder = {512, 128, 32};
    options.decoder = {32, 128, 512};
    options.learn_variance = options.anneal = n_cells > 1000;
    options.dropout = 0.5F;
    options.zero_inflation = options.clip_output = true;
    options.l1 = 0.01F;
    options.kl_weight = 1;
    options.learning_rate = 1e-4F;
    options.batch_size = n_cells > 150 ? 256 : 32;
    options.min_epochs = 500;
    options.max_epochs = 5000;
    options.check_every = 50;
    options.min_improvement = 1;
    return options;
}

Counts read_counts(const std::string& path) {
    const auto require = [&](bool ok, const char* expected) {
        if (!ok) throw std::runtime_error(path + ": expected " + expected + ".");
    };
    std::ifstream file(path);
    std::string line;
    std::getline(file, line);
    require(line.rfind("%%MatrixMarket matrix coordinate", 0) == 0 &&
                line.find("general") != std::string::npos,
            "a Matrix Market file of genes x cells, as Matrix::writeMM() writes it");
    while (std::getline(file, line) && line[0] == '%') continue;
    size_t n_genes = 0, n_cells = 0, n_entries = 0;
    std::istringstream(line) >> n_genes >> n_cells >> n_entries;
    require(n_entries > 0, "the numbers of genes, cells and entries");
    Counts counts{n_genes, {}, {}};
    counts.rows.resize(n_cells);
    counts.values.resize(n_cells);
    for (size_t i = 0; i < n_entries; ++i) {
        size_t gene = 0, cell = 0;
        double value = -1;
        file >> gene >> cell >> value;
        require(file && gene - 1 < n_genes && cell - 1 < n_cells && value >= 0,
                "a gene, a cell and a value of 0 or more on every line");
        std::vector<int>& rows = counts.rows[cell - 1];
        const auto row = static_cast<int>(gene - 1);
        require(rows.empty() || rows.back() < row, "each cell's genes in increasing order");
        rows.push_back(row);
        counts.values[cell - 1].push_back(value);
    }
    return counts;
}

Setup set_up_part(const Counts& counts, size_t n_cells, size_t n_genes) {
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
    return set_up(input, {}, paper_recipe(n_cells),
                  [](const char*, const std::function<void()>& work) { work(); });
}

}  // namespace vasc::harness
