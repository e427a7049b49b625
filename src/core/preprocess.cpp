#include "core/preprocess.h"

#include <atomic>
#include <limits>

#include "core/molecules.h"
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

void prepare_cell(const Input& input, size_t j, double total, Prepared& out) {
    std::vector<double> space;
    const RawCell cell = amounts_of(input, j, space);
    const double factor = input.depth == 0 ? 1 : input.depth / total;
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
    const float peak = out.sizes.at(kPeak, j) = x.max();
    if (peak > 0) x /= peak;  // unless every value was too small for a float
}

// `counted` is room to work in.
Depth depth_of(const RawCell& amounts, const Input& input, std::vector<double>& counted) {
    // No cell has been read more deeply than this.
    constexpr double kMostMolecules = 1e7;
    counted.resize(amounts.size);
    double total = 0;
    size_t n = 0, n_modelled = 0;
    for (size_t i = 0; i < amounts.size; ++i) {
        const double value = input.counts_toward_depth(amounts.row[i]) ? amounts.value[i] : 0;
        total += counted[n] = value;
        n += value > 0 ? 1 : 0;
        n_modelled += is_modelled(amounts, i, input) ? 1 : 0;
    }
    counted.resize(n);
    const double molecule = one_molecule(counted, input.molecule_quantile);
    total = (n > 0 ? total : molecule) / input.measured_share;
    return {total, std::clamp(total / molecule, 1.0, kMostMolecules), n_modelled};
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
        double total = 0, chosen = 0, fingerprint = 0, top = 0;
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
            fingerprint += value * (row + 1);
            top = std::max(top, value);
            fractional |= value < 1e15 && value != static_cast<double>(static_cast<int64_t>(value));
            if (!expressed[row].load(std::memory_order_relaxed) && value > 0) expressed[row] = true;
        }
        out.total[j] = total;
        out.chosen[j] = chosen;
        out.fingerprint[j] = fingerprint;
        largest[j] = top;
        if (fractional) whole = false;
    });
    out.expressed.assign(expressed.begin(), expressed.end());
    for (const double top : largest) out.largest = std::max(out.largest, top);
    out.whole = whole;
    return out;
}

RawCell amounts_of(const Input& input, size_t cell, std::vector<double>& space) {
    constexpr double kLargestLog = 60;
    const RawCell given = input.cells[cell];
    if (input.log_base == 0) return given;
    const double to_natural = std::log(input.log_base);
    space.resize(given.size);
    for (size_t i = 0; i < given.size; ++i) {
        space[i] = std::expm1(std::min(given.value[i] * to_natural, kLargestLog));
    }
    return {given.row, space.data(), given.size};
}

arma::mat tally(const Input& input, const Indices& groups, size_t n_groups) {
    const std::vector<Indices> members = members_of(groups, n_groups);
    arma::mat sums(input.role.size(), n_groups, arma::fill::zeros);
    parallel_for(n_groups, [&](size_t group) {
        std::vector<double> space;
        double* sum = sums.colptr(group);
        for (const uint32_t j : members[group]) {
            const RawCell cell = amounts_of(input, j, space);
            double total = 0, seen = 0;
            for (size_t i = 0; i < cell.size; ++i) {
                const double value = input.counts_toward_depth(cell.row[i]) ? cell.value[i] : 0;
                total += value;
                seen += value > 0 ? 1 : 0;
            }
            const double factor = total > 0 ? seen / total : 1;
            for (size_t i = 0; i < cell.size; ++i) sum[cell.row[i]] += factor * cell.value[i];
        }
    });
    return sums;
}

std::vector<Depth> depths_of(const Input& input) {
    std::vector<Depth> depths(input.cells.size());
    parallel_ranges(depths.size(), kCellsPerRun, [&](Range cells) {
        std::vector<double> space, counted;
        for (size_t j = cells.begin; j < cells.end; ++j) {
            depths[j] = depth_of(amounts_of(input, j, space), input, counted);
        }
    });
    return depths;
}

Prepared prepare(const Input& input) { return prepare(input, depths_of(input)); }

Prepared prepare(const Input& input, const std::vector<Depth>& depths) {
    const size_t n = input.cells.size();
    Prepared out{{}, arma::zeros<Matrix>(kSizes, n)};
    out.x.n_rows = input.n_genes;
    out.x.start.assign(n + 1, 0);
    for (size_t j = 0; j < n; ++j) {
        out.x.start[j + 1] = depths[j].n_modelled;
        out.sizes.at(kTotal, j) = static_cast<float>(depths[j].total);
        out.sizes.at(kMolecules, j) = static_cast<float>(depths[j].molecules);
    }
    out.x.allocate_from_lengths();
    parallel_each(n, kCellsPerRun, [&](size_t j) { prepare_cell(input, j, depths[j].total, out); });
    return out;
}

}  // namespace vasc
