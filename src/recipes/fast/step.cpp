#include "recipes/fast/step.h"

#include "core/parallel.h"
#include "core/random.h"
#include "train/optimiser.h"

namespace vasc::fast {
namespace {

size_t cells_in_step(const TrainingSet& set, const Options& options) {
    return std::min(options.batch_size, set.n_cells());
}

// The log shares at which dropout leaves each gene its mean share.
Vector logits_for(const Vector& shares, const simd::CountLaw& law) {
    constexpr size_t kKnots = 256;
    const Vector logits = arma::linspace<Vector>(simd::kLeastLogShare, simd::kMostLogShare, kKnots);
    Vector left = logits, out(shares.n_elem);
    simd::kernels().expected_shares(left.memptr(), kKnots, law);
    left = arma::log(left);
    for (size_t gene = 0; gene < out.n_elem; ++gene) {
        const float wanted = std::clamp(std::log(shares[gene]), left.front(), left.back());
        const size_t i = std::lower_bound(left.begin() + 1, left.end() - 1, wanted) - left.begin();
        const float along = (wanted - left[i - 1]) / (left[i] - left[i - 1]);
        out[gene] = logits[i - 1] + along * (logits[i] - logits[i - 1]);
    }
    return out;
}

// The point of a coarse grid that fits some genes best when all cells are taken to be alike.
Vector starting_likelihood(const TrainingSet& set, const Options& options) {
    constexpr size_t kCells = 64, kGenes = 256;
    const size_t n = std::min(kCells, set.n_cells()), n_genes = set.mean_share.n_elem;
    const auto genes = arma::conv_to<arma::uvec>::from(arma::linspace(0, n_genes - 1, kGenes));
    const Vector depths = set.sizes.row(kMolecules).head(n).t();
    std::vector<Vector> grid;
    for (int lambda = -5; lambda <= 1; ++lambda) {
        for (const int size : {0, 2}) grid.push_back({1.0F * lambda, 1.0F * size});
    }
    arma::vec loss(grid.size(), arma::fill::zeros);
    parallel_for(grid.size(), [&](size_t i) {
        const simd::CountLaw law = count_law(grid[i], options.zero_inflation);
        const Vector bias = logits_for(set.mean_share(genes), law);
        Matrix logits(n, kGenes, arma::fill::zeros);
        Vector space(2 * n);
        const ZeroInflatedCounts likelihood(law, depths.memptr(), &set.gene_lists);
        for (size_t g = 0; g < kGenes; ++g) {
            loss[i] += likelihood
                           .evaluate(genes[g],
                                     gene_output({set.counts, 0, n}, genes[g], logits.colptr(g),
                                                 bias[g], space.memptr()),
                                     1)
                           .loss;
        }
    });
    return grid[loss.index_min()];
}

// Codes x genes: the weights of a log-linear decoder, by the method of moments. For normal `codes`
// of unit variance, a gene's weights are the mean code of its molecules. A marker of one cell in
// 1 + q has a mean code of squared length q and should rise by log(1 + q), not by q.
Matrix linear_weights(const TrainingSet& set, const Matrix& codes, float prior) {
    const Vector depths = size_of(set.sizes, kMolecules);
    Matrix weights = times(scale_columns(codes, 1 / depths), set.counts);
    const Vector shares = set.mean_share % set.coverage * static_cast<float>(set.n_cells());

    weights = scale_columns(std::move(weights), 1 / (shares + prior * arma::mean(1 / depths)));
    const Vector q = arma::sum(arma::square(weights), 0).t() + 1e-6F;
    return scale_columns(std::move(weights), arma::log1p(q) / q);
}

Network zero_network(const TrainingSet& set, const DesignCode& design, const Options& options) {
    // Beyond this many, batches reach the genes through the hidden layer alone.
    constexpr size_t kMostDirect = 32;
    const size_t n_inputs = set.scores.n_rows, k = options.n_latent;
    Network net{zero_layers(n_inputs, options.encoder),
                zero_layers(k + design.size(), options.decoder),
                {},
                arma::zeros<Vector>(kCountParameters)};
    net.encoder.push_back(
        zero_layer(k * (options.learn_variance ? 2 : 1), options.encoder.back() + n_inputs));
    const size_t width =
        options.decoder.back() + k + (design.size() <= kMostDirect ? design.size() : 0);
    net.output = {zeros(width, set.mean_share.n_elem), arma::zeros<Vector>(set.mean_share.n_elem)};
    return net;
}

}  // namespace

Weights starting_weights(const TrainingSet& set, const DesignCode& design, const Options& options) {
    Weights weights{zero_network(set, design, options), zero_network(set, design, options), {}};
    Network& net = weights.value;
    weights.mean =
        options.adam ? Network{net.encoder, net.decoder, {}, net.likelihood} : empty_like(net);
    size_t place = 0;
    for (size_t i = 0; i + 1 < net.encoder.size(); ++i)
        randomise(net.encoder[i], options.seed, place++);
    for (Layer& layer : net.decoder) {
        randomise(layer, options.seed, place++);
    }
    // No batch starts unlike another, so their order does not matter.
    net.decoder.front().weight.tail_cols(design.size()).zeros();

    // The means start as the leading components, at the width of the prior, and the decoder's
    // linear path as a fit to them.
    Layer& head = net.encoder.back();
    const size_t k = options.n_latent;
    const size_t n_leading = std::min<size_t>(k, set.scores.n_rows);
    const Matrix leading = set.scores.head_rows(n_leading);
    const Vector scale = 1 / (arma::sqrt(arma::mean(arma::square(leading), 1)) + 1e-2F);
    for (size_t d = 0; d < n_leading; ++d) head.weight.at(d, options.encoder.back() + d) = scale[d];
    net.output.weight.rows(options.decoder.back(), options.decoder.back() + n_leading - 1) =
        linear_weights(set, leading.each_col() % scale, options.gene_prior);
    head.bias.tail(head.bias.n_elem - k).fill(options.start_log_variance);
    net.likelihood = starting_likelihood(set, options);
    net.output.bias = logits_for(set.mean_share, count_law(net.likelihood, options.zero_inflation));
    return weights;
}

Step::Step(const TrainingSet& set, const DesignCode& design, const Options& options,
           Weights& weights)
    : set_(set),
      design_(design),
      options_(options),
      weights_(weights),
      depths_(cells_in_step(set, options)),
      lists_(set.gene_lists.of_cells(first_indices(depths_.n_elem))),
      sampler_(set.chances),
      network_(
          weights,
          Latent(options.n_latent, options.learn_variance ? Variance::kFree : Variance::kFixed,
                 options.kl_weight, depths_.n_elem),
          {0, std::min<size_t>(options.sampled_genes, set.mean_share.n_elem), depths_.n_elem}) {}

float Step::rate_at(size_t number) const {
    const float progress = (static_cast<float>(number) + 0.5F) /
                           static_cast<float>(options_.epoch_steps * options_.max_epochs);
    return options_.learning_rate * std::min(1.0F, (1 - progress) / options_.cool_down);
}

// Shows the encoder each cell's scores, with the noise of dropout.
void Step::feed(size_t number, size_t first, Range slots, const Autoencoder::Inputs& inputs) {
    const auto key = [&](Purpose purpose) { return make_key(options_.seed, purpose, number); };
    const uint32_t dropout_key = key(Purpose::kInput), latent_key = key(Purpose::kLatent);
    const size_t n_pcs = set_.scores.n_rows, k = options_.n_latent;
    for (size_t slot = slots.begin; slot < slots.end; ++slot) {
        const size_t cell = (first + slot) % set_.n_cells();
        float* input = inputs.encoder.colptr(slot);
        std::copy_n(set_.scores.colptr(cell), n_pcs, input);
        simd::kernels().add_noise(input, set_.dropout_spread.memptr(), n_pcs,
                                  subkey(dropout_key, slot));
        simd::kernels().normals(inputs.noise.colptr(slot), k, subkey(latent_key, slot));
        design_.write(set_.design, cell, inputs.decoder.colptr(slot) + k);
        depths_[slot] = set_.sizes.at(kMolecules, cell);
        if (!lists_.of_cell.empty()) lists_.of_cell[slot] = set_.gene_lists.of_cell[cell];
    }
}

StepResult Step::step(size_t number) {
    const size_t n = depths_.n_elem;
    const size_t first = below(set_.n_cells(), make_key(options_.seed, Purpose::kOrder, number), 0);
    sampler_.draw(uniform(make_key(options_.seed, Purpose::kGenes, number), 0), sample_);
    const auto rule = [&](float factor) {
        return update_rule(options_.adam, factor * rate_at(number), number);
    };
    Vector& parameters = weights_.value.likelihood;
    const ZeroInflatedCounts likelihood(count_law(parameters, options_.zero_inflation),
                                        depths_.memptr(), &lists_);
    const OutputStep output{{set_.counts, first, n},
                            sample_,
                            likelihood,
                            without_momentum(rate_at(number)),
                            options_.gene_prior / static_cast<float>(set_.n_cells())};
    const Autoencoder::Result result =
        network_.step([&](Range slots, const auto& inputs) { feed(number, first, slots, inputs); },
                      output, rule(1));

    const Vector gradient =
        arma::conv_to<Vector>::from(arma::vec{result.output.lambda, result.output.size});
    simd::kernels().update(slice(parameters, weights_.mean.likelihood, weights_.square.likelihood,
                                 {0, kCountParameters}),
                           gradient.memptr(), {}, rule(options_.likelihood_rate));
    parameters.clamp(kLeastLogParameter, kMostLogParameter);
    return {{result.output.reconstruction, result.kl, result.output.penalty}, n};
}

}  // namespace vasc::fast
