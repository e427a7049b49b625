#include "train/setup.h"

#include "core/parallel.h"
#include "core/random.h"
#include "layers/gate_link.h"
#include "linalg/nearest.h"
#include "map/stress_layout.h"
#include "train/gene_sampling.h"

namespace vasc {
namespace {

constexpr size_t kStructureRank = 10;
// Map units for each unit of score. Larger sets groups farther apart, and keeps fewer neighbours.
constexpr float kOutlineScale = 3.5;
// With very few genes the prior would otherwise outweigh the layout.
constexpr float kLeastStructure = 30;
// Training shrinks scores a little past where new cells lie, so that those are not at its edge.
constexpr float kOvershoot = 1.25;
// A new cell has noise of its own in place of the inflation: this share of its variance.
constexpr float kFreshShare = 0.5;

struct Moments {
    Vector mean, spread;
};

Moments gene_moments(const Sparse& by_gene) {
    Moments out{Vector(by_gene.n_cols()), Vector(by_gene.n_cols())};
    const auto n = static_cast<double>(by_gene.n_rows);
    parallel_each(by_gene.n_cols(), 256, [&](size_t gene) {
        const simd::Entries e = by_gene.column(gene);
        double sum = 0, squares = 0;
        for (size_t i = 0; i < e.size; ++i) {
            sum += e.value[i];
            squares += static_cast<double>(e.value[i]) * e.value[i];
        }
        out.mean[gene] = static_cast<float>(sum / n);
        out.spread[gene] =
            static_cast<float>(std::sqrt(std::max(0.0, squares - sum * sum / n) / n));
    });
    return out;
}

// The cross-entropy per cell that the leading components explain, to second order. It puts the
// neighbour term on the scale of the reconstruction, whatever the depth and the number of genes.
float explained_entropy(const Pca& pca, const Prepared& cells, const Vector& mean) {
    const size_t rank = std::min<size_t>(kStructureRank, pca.squares.n_elem);
    const Matrix loadings = arma::square(pca.components.axes.head_rows(rank) / pca.scale);
    const Vector variance = loadings.t() * pca.squares.head(rank) *
                            (arma::mean(arma::square(cells.norm)) / cells.norm.n_elem);
    return arma::accu(variance / (mean % (1 - mean) + 0.001F)) / 2;
}

// The variance that dropping genes would give each score. Spends `cells`.
Matrix dropout_variance(const Components& components, Prepared cells, float dropout) {
    cells.x.value %= cells.x.value;
    cells.norm %= cells.norm;
    const Components squared{arma::square(components.axes), 0 * components.centre};
    return project(squared, cells) * (dropout / (1 - dropout));
}

// A training cell's own noise helps to shape the axes, which inflates its scores. To first order
// the inflated share is that noise's energy over the component's sum of squares.
Vector own_share(const Pca& pca, float energy) { return arma::clamp(energy / pca.squares, 0, 1); }

// What is left of a cell's unit length once the mean and the leading structure are taken out.
float noise_energy(const Pca& pca, const Prepared& cells, const Vector& mean) {
    const float shared = arma::dot(mean, mean) / arma::mean(arma::square(cells.norm));
    const size_t rank = std::min<size_t>(kStructureRank, pca.squares.n_elem / 2);
    const float structure = arma::accu(pca.squares.head(rank)) / cells.norm.n_elem;
    return std::max(0.0F, 1 - shared - structure);
}

Matrix outline_of(const Matrix& scores, size_t n_latent) {
    Matrix outline = scores;
    outline.resize(std::max(n_latent, kStructureRank), scores.n_cols);
    return outline * kOutlineScale;
}

// Groups that overlap in the layout are drawn apart, so that chance need not untangle them.
Matrix smooth_over(const IndexMatrix& neighbours, Matrix layout) {
    constexpr int kRounds = 5;
    for (int round = 0; round < kRounds; ++round) {
        Matrix sum = layout;
        for (size_t k = 0; k < neighbours.n_rows; ++k) {
            sum += layout.cols(arma::conv_to<arma::uvec>::from(neighbours.row(k)));
        }
        layout = sum / static_cast<float>(neighbours.n_rows + 1);
    }
    return layout;
}

void solve_first_layer(Prepared cells, const Options& options, const RunStage& stage, Setup& out) {
    TrainingSet& set = out.set;
    Pca pca;
    stage("preprocessing", [&] {
        transpose(cells.x, first_indices(set.n_cells), set.by_gene);
        Moments moments = gene_moments(set.by_gene);
        set.inclusion = inclusion_chances(moments.spread, options.sampled_genes);
        out.mean = std::move(moments.mean);
    });
    stage("components", [&] {
        pca = fit_pca(cells, set.by_gene, options.n_pcs);
        set.scores = std::move(pca.scores);
        set.structure = std::max(kLeastStructure, explained_entropy(pca, cells, out.mean));
        out.own_share = own_share(pca, noise_energy(pca, cells, out.mean));
        set.excess = set.scores.each_col() % arma::clamp(kOvershoot * out.own_share, 0, 1);
        set.noise = dropout_variance(pca.components, std::move(cells), options.dropout);
        set.noise.each_col() += kFreshShare * arma::mean(arma::square(set.excess), 1);
        set.noise = arma::sqrt(set.noise);
        out.model.components = std::move(pca.components);
    });
    if (set.n_batches > 0) {
        stage("batches", [&] {
            out.model.shifts = fit_shifts(set.scores, set.batch, set.n_batches);
            apply_shifts(out.model.shifts, set.batch, set.scores);
        });
    }
    stage("neighbours", [&] {
        set.neighbours = find_nearest(arma::normalise(set.scores), options.n_neighbours).index;
    });
    stage("start", [&] {
        set.outline = outline_of(set.scores, options.n_latent);
        set.anchors = smooth_over(set.neighbours, stress_layout(set.outline, options.n_latent));
    });
}

}  // namespace

Setup set_up(Input input, const Indices& batch, const Options& options, const RunStage& stage) {
    Setup out;
    TrainingSet& set = out.set;
    set.n_cells = input.cells.size();
    set.n_genes = input.n_genes;
    // The order is the same for every seed, so that runs share their components and neighbours.
    out.order = options.solved_input() ? permutation(set.n_cells, make_key(0, Purpose::kOrder, 0))
                                       : first_indices(set.n_cells);
    const std::vector<RawCell> given = input.cells;
    for (size_t j = 0; j < set.n_cells; ++j) {
        input.cells[j] = given[out.order[j]];
        if (batch.empty()) continue;
        set.batch.push_back(batch[out.order[j]]);
        set.n_batches = std::max<size_t>(set.n_batches, set.batch.back() + 1);
    }
    if (set.n_batches == 1) set.n_batches = 0;
    out.model.n_latent = options.n_latent;
    out.model.latent_scale = options.latent_scale;
    out.model.zero_inflation = options.zero_inflation;

    Prepared cells;
    stage("preprocessing", [&] { cells = prepare(input); });
    out.peak = cells.peak;
    if (options.solved_input()) {
        solve_first_layer(std::move(cells), options, stage, out);
    } else {
        set.by_cell = std::move(cells.x);
    }
    return out;
}

Weights starting_weights(const Setup& setup, const Options& options) {
    const TrainingSet& set = setup.set;
    const size_t n_inputs = options.solved_input() ? set.scores.n_rows : set.n_genes;
    Weights weights = initial_weights(options, n_inputs, set.n_genes, set.n_batches);
    if (!options.solved_input()) return weights;
    // A gene that is seldom drawn should stay at its mean, not at a random function of the map.
    Layer& output = weights.value.output;
    output.weight.zeros();
    const GateLink link(options.zero_inflation, 1);
    for (size_t g = 0; g < set.n_genes; ++g) output.bias[g] = link.logit(setup.mean[g]);
    return weights;
}

Matrix first_layer(const Model& model, const TrainingSet& set) {
    return model.solved_input() ? set.scores : gene_layer(model, set.by_cell);
}

}  // namespace vasc
