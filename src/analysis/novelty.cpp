#include "analysis/novelty.h"

#include "core/parallel.h"
#include "core/random.h"
#include "layers/gate_link.h"
#include "linalg/nearest.h"

namespace vasc {
namespace {

constexpr size_t kAxes = 15, kCompared = 5;

// The value of one molecule, whatever the cell has been scaled by.
double smallest(const std::vector<double>& values) {
    double least = arma::datum::inf;
    for (const double value : values) least = value > 0 ? std::min(least, value) : least;
    return least;
}

// The sum of c (c - 1) / (total^2 share) over genes. Counting pairs of distinct molecules makes its
// expectation the same at every depth.
float misfit(const Model& model, const GateLink& link, const Input& input, size_t j, float peak,
             const float* hidden) {
    // Logs in an unknown base are undone as if each cell's largest value were 2 to this power.
    constexpr float kLoggedPeak = 8;
    const RawCell cell = input.cells[j];
    std::vector<double> amounts(cell.value, cell.value + cell.size);
    double total = 0;
    for (size_t i = 0; i < cell.size; ++i) {
        const int role = input.role[cell.row[i]];
        if (input.logged)
            amounts[i] = std::exp2(std::min(amounts[i] / peak, 2.0) * kLoggedPeak) - 1;
        if (role == kUnknown) amounts[i] = 0;
        total += amounts[i];
    }
    const Layer& output = model.network.output;
    const double unit = smallest(amounts), depth = input.depth > 0 ? input.depth : total;
    const double least_share = 0.03 / static_cast<double>(input.n_genes);
    const float top = input.logged ? kLoggedPeak : peak;
    double divergence = 1e-3;
    for (size_t i = 0; i < cell.size; ++i) {
        const int gene = input.role[cell.row[i]];
        if (gene < kSilent || amounts[i] <= unit) continue;
        double share = least_share;
        if (gene >= 0) {
            const float logit =
                std::transform_reduce(hidden, hidden + output.weight.n_rows,
                                      output.weight.colptr(gene), output.bias[gene]);
            share += (std::exp2(top * link.value(logit)) - 1) / depth;
        }
        divergence += amounts[i] * (amounts[i] - unit) / (total * total * share);
    }
    return static_cast<float>(std::log(divergence));
}

// `self` gives each cell's own column of the reference, or is empty.
Matrix measure(const Model& model, const Matrix& reference, const Input& input,
               const Indices& batch, const Indices& self, const Vector& own_share,
               bool with_misfit) {
    if (input.cells.empty()) return Matrix(kMeasures, 0);
    const Prepared cells = prepare(input);
    Matrix first = first_layer(model, cells, batch);
    if (!own_share.empty()) first.each_col() %= 1 - own_share;
    const Matrix map = encode(model, first);
    const Matrix hidden = decode_hidden(model, map, batch);
    const size_t axes = std::min<size_t>(kAxes, reference.n_rows);
    const Nearest near =
        find_nearest(reference.head_rows(axes),
                     (model.solved_input() ? first : map).head_rows(axes), kCompared + 1);
    const GateLink link(model.zero_inflation, model.temperature);
    Matrix out(kMeasures, map.n_cols, arma::fill::zeros);
    parallel_each(map.n_cols, 4, [&](size_t j) {
        const size_t k = near.index.n_rows - 1;
        for (size_t i = 0, taken = 0; taken < k; ++i) {
            if (!self.empty() && near.index.at(i, j) == self[j]) continue;
            out.at(kGap, j) += std::sqrt(near.distance.at(i, j)) / static_cast<float>(k);
            ++taken;
        }
        if (with_misfit)
            out.at(kMisfit, j) = misfit(model, link, input, j, cells.peak[j], hidden.colptr(j));
        out.at(kDetected, j) = static_cast<float>(cells.x.column(j).size);
    });
    return out;
}

// The share `depth` of the way, on a log scale, from the cell's own total to a very shallow one.
std::vector<double> thinned(const RawCell& cell, float depth, uint32_t key) {
    constexpr double kExactUpTo = 8;
    std::vector<double> values(cell.value, cell.value + cell.size);
    const double unit = smallest(values);
    const double total = std::accumulate(values.begin(), values.end(), 0.0) / unit;
    // The lower bound is for FPKM and its kin, whose smallest value can be next to nothing.
    const double kept = std::pow(std::clamp(1000 / total, 1e-4, 1.0 / 16), depth);
    for (size_t i = 0; i < cell.size; ++i) {
        const double n = values[i] / unit;
        const uint32_t own = subkey(key, cell.row[i]);
        double left = 0;
        if (n > kExactUpTo) {
            const double noise = (uniform(own, 0) - 0.5) * std::sqrt(12 * n * kept * (1 - kept));
            left = std::max(0.0, std::floor(n * kept + noise + uniform(own, 1)));
        } else {
            const auto count = static_cast<size_t>(std::lround(n));
            for (size_t m = 0; m < count; ++m) left += uniform(own, m) < kept ? 1 : 0;
        }
        values[i] = left * unit;
    }
    return values;
}

// Fewer cells where they are deep, to keep the cost small beside the fit's.
size_t sample_size(const Input& training, const Indices& order) {
    constexpr size_t kFewest = 64, kMost = 256, kEntries = 500000;
    size_t n = 0;
    for (size_t entries = 0; n < std::min(kMost, order.size()); ++n) {
        if (n >= kFewest && entries > kEntries) break;
        for (size_t i = 0; i < training.cells[order[n]].size; ++i) {
            entries += training.cells[order[n]].value[i] > 0 ? 1 : 0;
        }
    }
    return n;
}

}  // namespace

Matrix measure_cells(const Model& model, const Matrix& reference, const Input& input,
                     const Indices& batch) {
    return measure(model, reference, input, batch, {}, {}, true);
}

Matrix measure_training_cells(const Model& model, const Matrix& reference, const Input& training,
                              const Indices& batch, const Vector& own_share, bool thin) {
    const uint32_t key = make_key(0, Purpose::kThinning, 0);
    Indices chosen = permutation(training.cells.size(), key), batches;
    chosen.resize(thin && training.logged ? 0 : sample_size(training, chosen) / (thin ? 2 : 1));
    Input some = training;
    some.cells.clear();
    for (const uint32_t cell : chosen) {
        some.cells.push_back(training.cells[cell]);
        if (!batch.empty()) batches.push_back(batch[cell]);
    }
    std::vector<std::vector<double>> values(thin ? chosen.size() : 0);
    parallel_each(values.size(), 4, [&](size_t j) {
        const float depth = (static_cast<float>(j) + 0.5F) / static_cast<float>(values.size());
        values[j] = thinned(some.cells[j], depth, subkey(key, j));
        some.cells[j].value = values[j].data();
    });
    return measure(model, reference, some, batches, chosen, own_share, !thin);
}

}  // namespace vasc
