#include "core/preprocess.h"

#include <atomic>
#include <limits>

#include "core/parallel.h"

namespace vasc {
namespace {

constexpr size_t kCellsPerRun = 16;

bool is_modelled(const RawCell& cell, size_t i, const Input& input) {
    return input.role[cell.row[i]] >= 0 && cell.value[i] > 0;
}

void sort_by_gene(uint32_t* genes, float* values, size_t n) {
    if (std::is_sorted(genes, genes + n)) return;
    std::vector<std::pair<uint32_t, float>> entries(n);
    for (size_t i = 0; i < n; ++i) entries[i] = {genes[i], values[i]};
    std::sort(entries.begin(), entries.end());
    for (size_t i = 0; i < n; ++i) std::tie(genes[i], values[i]) = entries[i];
}

void prepare_cell(const Input& input, size_t j, Prepared& out) {
    const RawCell cell = input.cells[j];
    const double factor = depth_factor(cell, input);
    uint32_t* genes = out.x.index.memptr() + out.x.start[j];
    float* values = out.x.value.memptr() + out.x.start[j];
    size_t n = 0;
    for (size_t i = 0; i < cell.size; ++i) {
        if (!is_modelled(cell, i, input)) continue;
        genes[n] = input.role[cell.row[i]];
        values[n++] = static_cast<float>(cell.value[i] * factor);
    }
    if (n == 0) return;
    sort_by_gene(genes, values, n);
    if (!input.logged) simd::kernels().log2p1(values, n);
    Vector x(values, n, false, true);
    out.peak[j] = x.max();
    if (out.peak[j] == 0) return;  // every value was too small for a float
    x /= out.peak[j];
    out.norm[j] = std::sqrt(arma::dot(x, x));
}

}  // namespace

Survey survey(const Input& input) {
    constexpr double kLargest = std::numeric_limits<float>::max() / 1e8;
    const size_t n = input.cells.size();
    const std::vector<double> zeros(n);
    Survey out{zeros, zeros, zeros, std::vector<int>(n, -1), {}};
    std::vector<double> largest(n);
    std::vector<std::atomic<bool>> expressed(input.role.size());
    std::atomic<bool> whole{true};
    parallel_each(n, kCellsPerRun, [&](size_t j) {
        const RawCell cell = input.cells[j];
        double total = 0, chosen = 0, print = 0, top = 0;
        bool fractional = false;
        for (size_t i = 0; i < cell.size; ++i) {
            const double value = cell.value[i];
            const int row = cell.row[i];
            if (!(value >= 0 && value < kLargest)) {
                out.bad_row[j] = row;
                break;
            }
            total += input.role[row] == kUnknown ? 0 : value;
            chosen += input.role[row] < 0 ? 0 : value;
            print += value * (row + 1);
            top = std::max(top, value);
            fractional |= value < 1e15 && value != static_cast<double>(static_cast<int64_t>(value));
            if (!expressed[row].load(std::memory_order_relaxed) && value > 0) expressed[row] = true;
        }
        out.total[j] = total;
        out.chosen[j] = chosen;
        out.print[j] = print;
        largest[j] = top;
        if (fractional) whole = false;
    });
    out.expressed.assign(expressed.begin(), expressed.end());
    for (const double top : largest) out.largest = std::max(out.largest, top);
    out.whole = whole;
    return out;
}

double depth_factor(const RawCell& cell, const Input& input) {
    if (input.depth == 0) return 1;
    double total = 0;
    for (size_t i = 0; i < cell.size; ++i) {
        total += input.role[cell.row[i]] == kUnknown ? 0 : cell.value[i];
    }
    return input.depth / total;
}

Prepared prepare(const Input& input) {
    const size_t n = input.cells.size();
    Prepared out{{}, arma::zeros<Vector>(n), arma::ones<Vector>(n)};
    out.x.n_rows = input.n_genes;
    out.x.start.assign(n + 1, 0);
    parallel_each(n, kCellsPerRun, [&](size_t j) {
        const RawCell cell = input.cells[j];
        size_t length = 0;
        for (size_t i = 0; i < cell.size; ++i) length += is_modelled(cell, i, input) ? 1 : 0;
        out.x.start[j + 1] = length;
    });
    out.x.allocate_from_lengths();
    parallel_each(n, kCellsPerRun, [&](size_t j) { prepare_cell(input, j, out); });
    return out;
}

}  // namespace vasc
