#include "recipes/fast/setup.h"

#include "core/parallel.h"
#include "core/random.h"
#include "recipes/fast/gene_sampling.h"

namespace vasc::fast {
namespace {

double median_molecules(const Input& input) {
    constexpr size_t kSample = 501;
    arma::vec molecules(std::min(kSample, input.cells.size()));
    parallel_each(molecules.n_elem, 16,
                  [&](size_t j) { molecules[j] = depth_of(input, j).molecules; });
    return arma::median(molecules);
}

struct Molecules {
    Vector counts;  // in the order of the entries
    Vector share;   // for each gene, the mean share of a cell's molecules
    Vector noise;   // for each gene, the mean sampling variance of its log value
};

// Each of a count's molecules adds to the variance the square of what its loss would change.
Molecules count_molecules(const Sparse& by_gene, const Matrix& sizes, float depth) {
    const size_t n_genes = by_gene.n_cols();
    const Vector peak = sizes.row(kPeak).t(), unit = depth / sizes.row(kMolecules).t();
    const auto n = static_cast<float>(by_gene.n_rows);
    Molecules out{Vector(by_gene.value.n_elem, arma::fill::none), Vector(n_genes), Vector(n_genes)};
    parallel_ranges(n_genes, 256, [&](Range genes) {
        std::vector<float> less(by_gene.n_rows);
        for (size_t gene = genes.begin; gene < genes.end; ++gene) {
            const simd::Entries e = by_gene.column(gene);
            float* values = out.counts.memptr() + by_gene.start[gene];
            for (size_t i = 0; i < e.size; ++i) values[i] = e.value[i] * peak[e.index[i]];
            simd::kernels().exp2m1(values, e.size);
            float total = 0, noise = 0;
            for (size_t i = 0; i < e.size; ++i) {
                total += values[i];
                less[i] = std::max(0.0F, values[i] - unit[e.index[i]]);
                values[i] /= unit[e.index[i]];
            }
            simd::kernels().log2p1(less.data(), e.size);
            for (size_t i = 0; i < e.size; ++i) {
                const float change = e.value[i] * peak[e.index[i]] - less[i];
                noise += values[i] * change * change;
            }
            out.share[gene] = total / (n * depth);
            out.noise[gene] = noise / n;
        }
    });
    return out;
}

// To first order, the inflated share is the energy of a cell's noise over the component's sum of
// squares. That energy is what the mean and the leading components leave of the unit length.
Vector inflation_of(const Vector& squares, const FirstLayer& first, size_t n_cells) {
    constexpr size_t kStructureRank = 10;
    const size_t rank = std::min<size_t>(kStructureRank, squares.n_elem / 2);
    const float shared = arma::accu(arma::square(first.moments.mean % first.gene_scale));
    const float structure = arma::accu(squares.head(rank)) / static_cast<float>(n_cells);
    return arma::clamp((1 - shared - structure) / squares, 0, 1);
}

// A gene counts by how little noise it has, and a little by how far its variance exceeds that.
Vector gene_scales(const TrainingSet& set, const Vector& noise, const Options& options) {
    constexpr float kTiny = 1e-9F, kLeastRatio = 0.5F, kMostRatio = 4;
    const GeneMoments logs = gene_moments(set.counts, size_of(set.sizes, kPeak));
    const Vector ratio = (logs.square - arma::square(logs.mean) + kTiny) / (noise + kTiny);
    return arma::pow(arma::clamp(ratio, kLeastRatio, kMostRatio), options.excess_power) /
           arma::sqrt(noise + options.noise_floor);
}

// Genes are drawn by how much of their log value the components explain.
std::vector<double> chances_for(const FirstLayer& first, const Matrix& scores, size_t n) {
    Vector signal = arma::mean(arma::square(scores), 1);
    signal -= signal.n_elem > 1 ? signal.min() : 0;
    const Matrix loadings = arma::square(first.layer.weight.head_rows(signal.n_elem));
    return inclusion_chances(arma::sqrt(times(Matrix(signal.t()), loadings).t()) / first.gene_scale,
                             n);
}

Vector dropout_spread(const FirstLayer& first, float dropout) {
    const Matrix variance = times(Matrix(arma::square(first.layer.weight)), first.moments.square);
    return arma::sqrt(variance.head_rows(first.n_outputs()) * (dropout / (1 - dropout)));
}

}  // namespace

TrainingSet set_up(const Input& input, const Design& design, const Options& options,
                   const RunStage& stage, Model& model) {
    TrainingSet set;
    set.order = permutation(input.cells.size(), make_key(0, Purpose::kOrder, 0));
    set.design = design.of_cells(set.order);
    Input shuffled = input;
    shuffled.cells = elements_of(input.cells, set.order);
    Prepared cells;
    Molecules molecules;
    stage("preprocessing", [&] {
        model.depth = shuffled.depth =
            std::min<double>(median_molecules(shuffled), options.most_depth);
        cells = prepare(shuffled);
        set.sizes = cells.sizes;
        transpose(cells.x, first_indices(set.n_cells()), set.counts);
        molecules = count_molecules(set.counts, set.sizes, static_cast<float>(model.depth));
        set.mean_share = std::move(molecules.share);
    });
    stage("components", [&] {
        Solved solved =
            solve_first_layer(cells.x, set.counts, gene_scales(set, molecules.noise, options),
                              options.n_pcs, options.score_variance);
        model.first = std::move(solved.first);
        set.inflation = inflation_of(solved.squares, model.first, set.n_cells());
        set.scores = apply(model.first, cells.x);
        set.dropout_spread = dropout_spread(model.first, options.dropout);
        set.chances = chances_for(model.first, set.scores, options.sampled_genes);
        // Until here this held the log values, whose entries lie in the same places.
        set.counts.value = std::move(molecules.counts);
    });
    stage("corrections", [&] {
        const Vector size = size_of(set.sizes, kMolecules);
        model.corrections.depth = fit_depth_correction(model.first, set.counts, set.scores, size,
                                                       static_cast<float>(model.depth));
        correct_depth(model.corrections.depth, size, set.scores);
        model.design = code_for(set.design);
        fit_design_corrections(set.design, set.scores, model.corrections);
    });
    return set;
}

}  // namespace vasc::fast
