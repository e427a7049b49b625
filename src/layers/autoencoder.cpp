#include "layers/autoencoder.h"

#include "core/parallel.h"

namespace vasc {
namespace {

constexpr size_t kCellsPerTask = 64;

std::vector<Trainable> encoder_from(Weights& weights, size_t first) {
    const std::vector<Trainable> all = trainable(weights, &Network::encoder);
    return {all.begin() + static_cast<std::ptrdiff_t>(first), all.end()};
}

}  // namespace

Autoencoder::Autoencoder(Weights& weights, Latent latent, Shape shape)
    : needs_input_gradient_(shape.first_layer > 0),
      encoder_(encoder_from(weights, shape.first_layer), shape.capacity, kLinearOutput),
      latent_(std::move(latent)),
      decoder_(trainable(weights, &Network::decoder), shape.capacity,
               weights.value.output.weight.n_rows),
      output_(trainable_output(weights), shape.n_genes, shape.capacity) {}

Autoencoder::Result Autoencoder::step(const Feed& feed, const OutputStep& output,
                                      const simd::UpdateRule& rule) {
    const size_t n = output.targets.n_cells;
    arma::vec divergence(count_pieces(n, kCellsPerTask));
    parallel_ranges(n, kCellsPerTask, [&](Range cells) {
        feed(cells, {encoder_.input(), latent_.noise(), decoder_.input()});
        encoder_.forward(cells);
        divergence[cells.begin / kCellsPerTask] =
            latent_.forward(encoder_.output(), cells, n, decoder_.input());
        decoder_.forward(cells);
        output_.load(decoder_.output(), cells);
    });
    const OutputSums sums = output_.train(decoder_.output(), output);
    parallel_ranges(n, kCellsPerTask, [&](Range cells) {
        output_.collect(cells, decoder_.output_gradient());
        decoder_.backward(cells, true);
        latent_.backward(encoder_.output(), decoder_.input_gradient(), cells, n,
                         encoder_.output_gradient());
        encoder_.backward(cells, needs_input_gradient_);
    });
    parallel_for(encoder_.n_parts() + decoder_.n_parts(), [&](size_t i) {
        if (i < encoder_.n_parts()) return encoder_.update(i, n, rule);
        decoder_.update(i - encoder_.n_parts(), n, rule);
    });
    return {sums, arma::accu(divergence)};
}

}  // namespace vasc
