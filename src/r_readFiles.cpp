// Bindings for the file readers: counting a table's rows, and regrouping values by cell on disk.
#include <fstream>

#include "core/matrix.h"

namespace {

struct Triplet {
    int gene, cell;
    double value;
};

// A bucket is a file with the entries of so many consecutive cells.
constexpr int kBucketCells = 512;

std::string bucket_path(const std::string& folder, int bucket) {
    return folder + "/" + std::to_string(bucket);
}

std::streamsize size_in_bytes(const std::vector<Triplet>& entries) {
    return static_cast<std::streamsize>(entries.size() * sizeof(Triplet));
}

}  // namespace

// The lines that hold more than separators and quotes.
// [[Rcpp::export(rng = false)]]
double cpp_count_rows(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    double rows = 0;
    for (std::string line; std::getline(file, line);) {
        rows += line.find_first_not_of(" \t\r,;\"") != std::string::npos;
    }
    return rows;
}

// Appends entries to their buckets, and gives the number added to each. Indices count from 0.
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_fill_buckets(const std::string& folder, const Rcpp::IntegerVector& genes,
                                     const Rcpp::IntegerVector& cells,
                                     const Rcpp::NumericVector& values, int n_cells) {
    const R_xlen_t n = values.size();
    if (genes.size() != n || cells.size() != n) Rcpp::stop("indices and values differ in number");
    std::vector<double> sizes(n_cells / kBucketCells + 1);
    for (const int cell : cells) {
        if (cell < 0 || cell >= n_cells) Rcpp::stop("an index is missing or out of range");
        ++sizes[cell / kBucketCells];
    }
    std::vector<std::vector<Triplet>> buckets(sizes.size());
    for (size_t b = 0; b < sizes.size(); ++b) buckets[b].reserve(static_cast<size_t>(sizes[b]));
    for (R_xlen_t k = 0; k < n; ++k) {
        buckets[cells[k] / kBucketCells].push_back({genes[k], cells[k], values[k]});
    }
    for (size_t b = 0; b < buckets.size(); ++b) {
        if (buckets[b].empty()) continue;
        std::ofstream file(bucket_path(folder, static_cast<int>(b)),
                           std::ios::binary | std::ios::app);
        file.write(reinterpret_cast<const char*>(buckets[b].data()), size_in_bytes(buckets[b]));
        file.close();
        if (!file) return {};
    }
    return sizes;
}

// The entries of rising `cells`, counted from 0; `j` is a cell's place among them. `sizes` are the
// buckets' numbers of entries.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_read_buckets(const std::string& folder, const std::vector<int>& cells,
                            const std::vector<size_t>& sizes) {
    std::vector<int> i, j;
    std::vector<double> x;
    std::vector<Triplet> entries;
    for (size_t k = 0; k < cells.size();) {
        const int bucket = cells[k] / kBucketCells;
        std::vector<int> place(kBucketCells, -1);
        for (; k < cells.size() && cells[k] / kBucketCells == bucket; ++k) {
            place.at(cells[k] % kBucketCells) = static_cast<int>(k);
        }
        entries.resize(sizes.at(bucket));
        if (entries.empty()) continue;
        std::ifstream file(bucket_path(folder, bucket), std::ios::binary);
        if (!file.read(reinterpret_cast<char*>(entries.data()), size_in_bytes(entries))) {
            Rcpp::stop("its copy in tempdir() was removed");
        }
        for (const Triplet& entry : entries) {
            const int column = place.at(entry.cell % kBucketCells);
            if (column < 0) continue;
            i.push_back(entry.gene);
            j.push_back(column);
            x.push_back(entry.value);
        }
    }
    return Rcpp::List::create(Rcpp::Named("i") = i, Rcpp::Named("j") = j, Rcpp::Named("x") = x);
}
