#include "labels/novelty.h"

#include <numeric>

#include "core/parallel.h"
#include "linalg/nearest.h"

namespace vasc {
namespace {

Matrix leading(const Model& model, const Matrix& x) {
    return x.head_rows(std::min<size_t>(model.novelty.n_components, x.n_rows));
}

// Where the training cells would lie as new ones.
Matrix known_points(const Model& model) {
    if (model.reference.empty()) return model.atlas.latent;
    return leading(model, model.reference.each_col() % (1 - model.inflation));
}

Matrix mean_over(const IndexMatrix& near, const Matrix& x) {
    Matrix mean(x.n_rows, near.n_cols, arma::fill::zeros);
    const std::vector<float> weights(near.n_rows, 1 / static_cast<float>(near.n_rows));
    parallel_each(near.n_cols, 256, [&](size_t j) {
        simd::kernels().gather({near.colptr(j), weights.data(), near.n_rows}, x.memptr(), x.n_rows,
                               mean.colptr(j));
    });
    return mean;
}

// A cell's values without their log, in molecules: the smallest is one. Returns that smallest.
float to_molecules(simd::Entries cell, float peak, std::vector<float>& counts) {
    counts.resize(cell.size);
    for (size_t i = 0; i < cell.size; ++i) counts[i] = std::min(cell.value[i] * peak, 40.0F);
    simd::kernels().exp2m1(counts.data(), cell.size);
    float unit = INFINITY;
    for (const float value : counts) {
        if (value < unit && value > 1e-6F) unit = value;
    }
    Vector(counts.data(), counts.size(), false, true) *= 1 / unit;
    return unit;
}

// The likelihood's score test, the sum of c (c - 1) / (total^2 share) over genes. Counting pairs of
// distinct molecules makes its expectation the same at every depth. `gene_totals`, if not empty,
// are sums over cells that include this one, whose part in each share is then taken out.
float misfit(const Model& model, const Readout& readout, simd::Entries cell, const float* sizes,
             const float* hidden, const Vector& gene_totals) {
    std::vector<float> counts;
    const float unit = to_molecules(cell, sizes[kPeak], counts);
    const float total = model.depth > 0 ? static_cast<float>(model.depth) / unit
                                        : std::accumulate(counts.begin(), counts.end(), 0.0F);
    Indices genes(cell.size), places(cell.size);
    size_t n = 0;
    for (size_t i = 0; i < cell.size; ++i) {
        genes[n] = cell.index[i];
        places[n] = static_cast<uint32_t>(i);
        n += static_cast<size_t>(counts[i] > 1.01F);
    }
    const Layer& output = model.network.output;
    std::vector<float> shares(n);
    simd::kernels().dots(hidden, output.weight.memptr(), output.weight.n_rows, genes.data(), n,
                         shares.data());
    for (size_t i = 0; i < n; ++i) shares[i] += output.bias[genes[i]];
    readout.to_shares(shares.data(), n, sizes, total * unit);
    const float least = model.novelty.least_share / static_cast<float>(model.n_genes());
    const float each = 1 / total;
    float divergence = 1e-3F;
    for (size_t i = 0; i < n; ++i) {
        const float count = counts[places[i]];
        const float others =
            gene_totals.empty() ? 1 : 1 - cell.value[places[i]] / gene_totals[genes[i]];
        if (others < 1e-3F) continue;
        divergence += count * each * (count - 1) * each / (shares[i] * others + least);
    }
    return std::log(divergence);
}

Matrix measure(const Model& model, const Prepared& cells, const Nearest& near, const Design& design,
               const Vector& gene_totals) {
    const Matrix points = model.reference.empty()
                              ? mean_over(near.index, model.atlas.latent)
                              : encode(model, mean_over(near.index, model.reference));
    const Matrix hidden = decode_hidden(model, points, design);
    const auto readout = make_readout(model.readout, model.network.likelihood);
    const size_t k = std::min<size_t>(model.novelty.n_gap_neighbours, near.index.n_rows);
    Matrix out(kMeasures, points.n_cols);
    parallel_each(out.n_cols, 8, [&](size_t j) {
        const simd::Entries cell = cells.x.column(j);
        out.at(kGap, j) = std::log(arma::mean(arma::sqrt(near.distance.col(j).head(k))) + 1e-3F);
        out.at(kMisfit, j) =
            misfit(model, *readout, cell, cells.sizes.colptr(j), hidden.colptr(j), gene_totals);
        out.at(kDetected, j) = std::log(static_cast<float>(cell.size + 1));
    });
    return out;
}

}  // namespace

Measures measure_training_cells(const Model& model, const Prepared& cells, const Design& design) {
    Vector gene_totals(model.n_genes(), arma::fill::zeros);
    for (size_t i = 0; i < cells.x.start.back(); ++i)
        gene_totals[cells.x.index[i]] += cells.x.value[i];
    const Nearest near = find_nearest(known_points(model), model.novelty.n_neighbours);
    const Matrix own = measure(model, cells, near, design, gene_totals);
    return {own, mean_over(near.index, own)};
}

Measures measure_cells(const Model& model, const Prepared& cells, const Placed& placed,
                       const Design& design, const Matrix& training) {
    const Nearest near =
        find_nearest(known_points(model),
                     model.reference.empty() ? placed.latent : leading(model, placed.scores),
                     model.novelty.n_neighbours);
    return {measure(model, cells, near, design, {}), mean_over(near.index, training)};
}

}  // namespace vasc
