#include "recipes/fast/calibration.h"

#include "core/parallel.h"
#include "layers/likelihoods.h"

namespace vasc::fast {

// Each knot moves by the mean error of the chances around it.
Vector calibrate_zeros(const Model& model, const TrainingSet& set, const Matrix& points,
                       const Options& options) {
    constexpr size_t kKnots = 21, kMostGenes = 4096, kGenesPerTask = 512;
    constexpr double kPriorValues = 20;
    const Indices cells = first_indices(std::min(options.calibration_cells, set.n_cells()));
    const Matrix hidden =
        decode_hidden(model, columns_of(points, cells), set.design.of_cells(cells));
    const Layer& output = model.network.output;
    const simd::CountLaw law = count_law(model.network.likelihood, options.zero_inflation);
    const Indices some = evenly_spaced(model.n_genes(), kMostGenes);
    const Matrix weight = columns_of(output.weight, some);
    const Vector bias = output.bias(arma::conv_to<arma::uvec>::from(some));
    // Errors and weights, at each knot.
    std::vector<arma::mat> sums(count_pieces(some.size(), kGenesPerTask), arma::zeros(2, kKnots));
    parallel_ranges(some.size(), kGenesPerTask, [&](Range genes) {
        const arma::span own(genes.begin, genes.end - 1);
        Matrix chances = apply({weight.cols(own).t(), bias(own)}, hidden);
        for (const size_t j : cells) {
            simd::kernels().zero_chances(chances.colptr(j), genes.size(),
                                         set.sizes.at(kMolecules, j), law);
        }
        arma::mat& sum = sums[genes.begin / kGenesPerTask];
        for (size_t g = 0; g < genes.size(); ++g) {
            const simd::Entries seen = set.counts.column(some[genes.begin + g]);
            for (size_t j = 0, next = 0; j < cells.size(); ++j) {
                const bool zero = next == seen.size || seen.index[next] != j;
                next += zero ? 0 : 1;
                if (set.gene_lists.has(j, some[genes.begin + g]) == 0) continue;
                const float chance = chances.at(g, j) > 0 ? chances.at(g, j) : 0;
                const auto knot = static_cast<size_t>(chance * (2 * kKnots - 2) + 1) / 2;
                sum.at(0, knot) += (zero ? 1.0F : 0.0F) - chance;
                ++sum.at(1, knot);
            }
        }
    });
    arma::mat total(2, kKnots, arma::fill::zeros);
    for (const arma::mat& sum : sums) total += sum;
    Vector curve = arma::linspace<Vector>(0, 1, kKnots);
    for (size_t i = 0; i < kKnots; ++i) {
        const auto moved =
            static_cast<float>(curve[i] + total.at(0, i) / (total.at(1, i) + kPriorValues));
        curve[i] = std::clamp(moved, i > 0 ? curve[i - 1] : 0.0F, 1.0F);
    }
    return curve;
}

}  // namespace vasc::fast
