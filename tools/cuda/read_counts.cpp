// Reads the cells, which R supplies in the package.
#include <fstream>
#include <sstream>

#include "harness.h"

namespace vasc::harness {

CountTable read_counts(const std::string& path) {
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
    CountTable counts{n_genes, {}, {}};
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

}  // namespace vasc::harness
