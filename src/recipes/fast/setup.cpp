#include "recipes/fast/setup.h"

#include <map>

#include "core/parallel.h"
#include "core/random.h"
#include "recipes/fast/gene_sampling.h"
#include "recipes/fast/local_components.h"

namespace vasc::fast {
namespace {

// By a hash of the genes that each cell has, and of where its values rise from one to the next, so
// that neither the order of the cells nor their unit changes it.
Indices random_order(const Input& input) {
    const uint32_t key = make_key(0, Purpose::kOrder, 0);
    std::vector<uint32_t> of_row(input.role.size()), hashes(input.cells.size());
    for (size_t row = 0; row < of_row.size(); ++row) {
        of_row[row] = subkey(key, std::max(input.role[row], 0));
    }
    parallel_each(hashes.size(), 64, [&](size_t j) {
        const RawCell cell = input.cells[j];
        uint32_t sum = 0;
        double last = 0;
        for (size_t i = 0; i < cell.size; ++i) {
            const double value = cell.value[i];
            if (value == 0 || input.role[cell.row[i]] < 0) continue;
            sum += of_row[cell.row[i]] << (value > last ? 1U : 0U);
            last = value;
        }
        hashes[j] = subkey(key, sum);
    });
    Indices order = permutation(hashes.size(), key);
    std::stable_sort(order.begin(), order.end(),
                     [&](uint32_t a, uint32_t b) { return hashes[a] < hashes[b]; });
    return order;
}

// The median of the molecules, in the shallowest batches: deep cells can be scaled down to look
// like shallow ones, but not the other way. Batches that hold very few of the cells are passed
// over.
double common_depth(const std::vector<Depth>& depths, const Design& design) {
    constexpr size_t kOneIn = 20;
    arma::vec molecules(depths.size());
    for (size_t j = 0; j < depths.size(); ++j) molecules[j] = depths[j].molecules;
    double depth = arma::median(molecules);
    for (size_t variable = 0; variable < design.batches.n_rows; ++variable) {
        std::map<uint32_t, std::vector<double>> batches;
        for (size_t j = 0; j < depths.size(); ++j) {
            batches[design.batches.at(variable, j)].push_back(molecules[j]);
        }
        std::vector<double> medians;  // for each cell, its batch's
        for (const auto& [level, own] : batches) {
            medians.insert(medians.end(), own.size(), arma::median(arma::vec(own)));
        }
        std::sort(medians.begin(), medians.end());
        depth = std::min(depth, medians[medians.size() / kOneIn]);
    }
    return depth;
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

// A cell's own noise helps to shape the axes, which inflates its scores.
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
           arma::sqrt(noise + options.noise_floor) % (set.coverage == 1);
}

// For each gene, the share of the cells whose batch measured it.
Vector coverage_of(const GeneLists& lists, size_t n_genes) {
    if (lists.of_cell.empty()) return arma::ones<Vector>(n_genes);
    Matrix sizes(1, lists.measured.n_rows, arma::fill::zeros);
    for (const uint32_t list : lists.of_cell) ++sizes[list];
    return times(sizes, lists.measured).t() / static_cast<float>(lists.of_cell.size());
}

// Genes are drawn by how much of their log value the components explain. For one that the
// components do not read, its noise stands in.
std::vector<double> chances_for(const FirstLayer& first, const Matrix& scores, const Vector& noise,
                                size_t n) {
    Vector signal = arma::mean(arma::square(scores), 1);
    signal -= signal.n_elem > 1 ? signal.min() : 0;
    const Matrix loadings = arma::square(first.layer.weight.head_rows(signal.n_elem));
    Vector spread = arma::sqrt(times(Matrix(signal.t()), loadings).t());
    const arma::uvec read = arma::find(first.gene_scale),
                     unread = arma::find(first.gene_scale == 0);
    spread(read) /= first.gene_scale(read);
    spread(unread) = noise(unread) * (arma::accu(spread) / arma::accu(noise(read)));
    return inclusion_chances(spread, n);
}

Vector dropout_spread(const FirstLayer& first, float dropout) {
    const Matrix variance = times(Matrix(arma::square(first.layer.weight)), first.moments.square);
    return arma::sqrt(variance.head_rows(first.n_outputs()) * (dropout / (1 - dropout)));
}

}  // namespace

TrainingSet set_up(const Input& input, const Design& design, const Options& options,
                   const RunStage& stage, Model& model) {
    TrainingSet set;
    Prepared cells;
    Molecules molecules;
    stage("preprocessing", [&] {
        set.order = random_order(input);
        set.design = design.of_cells(set.order);
        set.gene_lists = input.gene_lists.of_cells(set.order);
        set.coverage = coverage_of(set.gene_lists, input.n_genes);
        Input shuffled = input;
        shuffled.cells = elements_of(input.cells, set.order);
        const std::vector<Depth> depths = depths_of(shuffled);
        model.depth = shuffled.depth = common_depth(depths, set.design);
        cells = prepare(shuffled, depths);
        set.sizes = cells.sizes;
        transpose(cells.x, first_indices(set.n_cells()), set.counts);
        molecules = count_molecules(set.counts, set.sizes, static_cast<float>(model.depth));
        set.mean_share = molecules.share / set.coverage;
    });
    stage("components", [&] {
        Solved solved =
            solve_first_layer(cells.x, set.counts, gene_scales(set, molecules.noise, options),
                              options.n_pcs, options.score_variance);
        if (options.adds_components) {
            set.n_local = add_local_components(cells.x, set.design, options.n_latent, solved);
        }
        model.first = std::move(solved.first);
        model.inflation = inflation_of(solved.squares, model.first, set.n_cells());
        set.scores = apply(model.first, cells.x);
        set.dropout_spread = dropout_spread(model.first, options.dropout);
        set.chances = chances_for(model.first, set.scores, molecules.noise, options.sampled_genes);
        // Until here this held the log values, whose entries lie in the same places.
        set.counts.value = std::move(molecules.counts);
    });
    stage("corrections", [&] {
        const Vector size = size_of(set.sizes, kMolecules);
        model.corrections.depth = fit_depth_correction(model.first, set.counts, set.scores, size,
                                                       static_cast<float>(model.depth));
        correct_depth(model.corrections.depth, size, set.scores);
        model.design = code_for(set.design);
    });
    return set;
}

}  // namespace vasc::fast
