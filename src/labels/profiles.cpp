#include "labels/profiles.h"

#include "core/parallel.h"

namespace vasc {
namespace {

Matrix codes_of(const Model& model, const Clusters& clusters) {
    Matrix sums(model.reference.n_rows, clusters.sizes.n_elem, arma::fill::zeros);
    for (size_t j = 0; j < clusters.home.size(); ++j) {
        add_scaled(model.reference.colptr(j), 1, sums.n_rows, sums.colptr(clusters.home[j]));
    }
    return encode(model, scale_columns(sums, 1 / clusters.sizes));
}

// Genes x points.
Matrix decode_shares(const Model& model, const Matrix& points, const Indices& genes) {
    const Layer& output = model.network.output;
    const Affine chosen{columns_of(output.weight, genes).t(),
                        output.bias(arma::conv_to<arma::uvec>::from(genes))};
    Matrix shares = apply(chosen, decode_hidden(model, points));
    to_shares(std::get<Counts>(model.readout), model.network.likelihood, shares);
    return scale_columns(shares, 1 / (arma::mean(shares, 0).t() + 1e-30F));
}

// A cell's values without their log, and 0 where a gene is not compared.
Vector amounts_of(const States& states, const Prepared& cells, size_t j) {
    const simd::Entries cell = cells.x.column(j);
    Vector amounts(cell.size, arma::fill::none);
    for (size_t i = 0; i < cell.size; ++i) {
        amounts[i] = states.measured[cell.index[i]] ? cell.value[i] * cells.sizes.at(kPeak, j) : 0;
    }
    simd::kernels().exp2m1(amounts.memptr(), amounts.n_elem);
    return amounts;
}

}  // namespace

Clusters find_groups(const Matrix& latent, const NoveltyOptions& options) {
    const auto n = static_cast<float>(latent.n_cols);
    return find_clusters(latent, static_cast<size_t>(std::min(
                                     n, std::ceil(options.groups_per_root * std::sqrt(n)))));
}

States find_states(const Model& model, const std::vector<int>& role) {
    States states{find_groups(model.atlas.latent, model.novelty), {}, {}, {}};
    if (!std::holds_alternative<Counts>(model.readout) || model.reference.empty()) return states;
    const Vector& scale = model.first.gene_scale;
    states.measured.resize(model.n_genes());
    for (const int gene : role) {
        if (gene >= 0) states.measured[gene] = scale.empty() || scale[gene] > 0;
    }
    Indices measured;
    for (uint32_t gene = 0; gene < model.n_genes(); ++gene) {
        if (states.measured[gene]) measured.push_back(gene);
    }
    const Matrix shares = decode_shares(model, codes_of(model, states.clusters), measured);
    // Some gene is at the mean or above it, but for rounding.
    const Vector highest = arma::max(shares, 1);
    const arma::uvec kept = arma::find(highest >= std::min(1.0F, highest.max()));
    for (const size_t row : kept) states.genes.push_back(measured[row]);
    states.shares = shares.rows(kept);
    return states;
}

Pooled pool(const States& states, const Prepared& cells, const std::vector<Indices>& groups,
            double depth) {
    const size_t n_genes = states.genes.size();
    const auto whole =
        static_cast<float>(std::count(states.measured.begin(), states.measured.end(), true));
    // The other genes are summed in one more row.
    std::vector<size_t> row(cells.x.n_rows, n_genes);
    for (size_t i = 0; i < n_genes; ++i) row[states.genes[i]] = i;
    Pooled out{Matrix(n_genes, groups.size()), Matrix(n_genes, groups.size()),
               Vector(groups.size())};
    parallel_for(groups.size(), [&](size_t g) {
        Vector sum(n_genes + 1, arma::fill::zeros), squares = sum;
        float molecule = 0;
        for (const uint32_t j : groups[g]) {
            const Vector amounts = amounts_of(states, cells, j);
            const float scale = whole / (arma::accu(amounts) + 1e-9F);
            const uint32_t* genes = cells.x.column(j).index;
            for (size_t i = 0; i < amounts.n_elem; ++i) {
                const float share = scale * amounts[i];
                sum[row[genes[i]]] += share;
                squares[row[genes[i]]] += share * share;
            }
            molecule +=
                std::min(whole, scale * static_cast<float>(depth) / cells.sizes.at(kMolecules, j));
        }
        const float n = out.sizes[g] = static_cast<float>(groups[g].size());
        const Vector mean = sum.head(n_genes) / n;
        // The cells' own scatter takes in bursts and doublets. Where it is small by chance, Poisson
        // noise remains, with one molecule added so that a zero is not exact.
        const Vector scatter =
            (squares.head(n_genes) / n - arma::square(mean)) / std::max(n - 1, 1.0F);
        molecule /= n * n;
        out.mean.col(g) = mean;
        out.error.col(g) = arma::sqrt(arma::max(scatter, (mean + molecule) * molecule));
    });
    return out;
}

}  // namespace vasc
