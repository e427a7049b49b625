// One training step: the order of the layers, and how they are shared among threads.
#include "train/cpu_backend.h"

#include <optional>

#include "core/parallel.h"
#include "core/random.h"
#include "layers/dense_stack.h"
#include "layers/gene_layer.h"
#include "layers/latent.h"
#include "layers/output_layer.h"
#include "map/layout_terms.h"

namespace vasc {
namespace {

constexpr size_t kCellsPerTask = 64;

std::vector<Trainable> dense_encoder(Weights& weights, const Options& options) {
    const std::vector<Trainable> all = trainable(weights, &Network::encoder);
    return {all.begin() + (options.solved_input() ? 0 : 1), all.end()};
}

class CpuBackend : public Backend {
  public:
    CpuBackend(const TrainingSet& set, const Options& options, Weights& weights)
        : set_(set),
          options_(options),
          encoder_(dense_encoder(weights, options), options.most_encoded(set.n_cells), false),
          latent_(options, options.most_decoded(set.n_cells)),
          decoder_(trainable(weights, &Network::decoder), options.most_decoded(set.n_cells), true),
          output_({weights.value.output, weights.mean.output, weights.square.output}, options,
                  options.most_decoded(set.n_cells)) {
        if (options.solved_input()) return;
        genes_.emplace(trainable(weights, &Network::encoder).front(), options,
                       options.most_encoded(set.n_cells));
    }

    Loss step(const Minibatch& batch) override {
        Loss loss(arma::fill::zeros);
        const size_t n = batch.cells.size();
        if (genes_) {
            transpose(set_.by_cell, batch.cells, by_gene_);
            genes_->forward(by_gene_, batch.step);
        }
        means_.set_size(n, options_.n_latent);
        arma::vec divergence(count_pieces(n, kCellsPerTask), arma::fill::zeros);
        parallel_ranges(n, kCellsPerTask, [&](Range cells) {
            divergence[cells.begin / kCellsPerTask] = forward(cells, batch);
        });
        loss[kKl] = arma::accu(divergence);

        const Targets targets =
            genes_ ? Targets{by_gene_, 0} : Targets{set_.by_gene, batch.cells[0]};
        const Matrix* layout_gradient = nullptr;
        arma::vec errors(output_.n_chunks());
        parallel_for(errors.n_elem + 1, [&](size_t i) {
            if (i == 0) {
                layout_gradient = &layout_.evaluate(means_, set_, batch, loss);
            } else {
                errors[i - 1] = output_.train(i - 1, decoder_.output(), targets, batch);
            }
        });
        loss[kReconstruction] = arma::accu(errors);

        parallel_ranges(n, kCellsPerTask,
                        [&](Range cells) { backward(cells, batch, *layout_gradient); });
        parallel_for(encoder_.n_parts() + decoder_.n_parts(), [&](size_t i) {
            if (i < encoder_.n_parts()) return encoder_.update(i, n, batch.rule);
            decoder_.update(i - encoder_.n_parts(), batch.n_decoded, batch.rule);
        });
        if (genes_) loss[kL1] = genes_->backward(by_gene_, encoder_.input_gradient(), batch);
        return loss;
    }

    void fetch_weights() override {}

  private:
    static Range decoded_part(Range cells, const Minibatch& batch) {
        return {cells.begin, std::clamp(batch.n_decoded, cells.begin, cells.end)};
    }

    // As far as the last hidden layer. Returns the KL term.
    double forward(Range cells, const Minibatch& batch) {
        if (genes_) {
            genes_->collect(cells, encoder_.input());
        } else {
            perturb_scores(cells, batch);
        }
        encoder_.forward(cells);
        const arma::span slots(cells.begin, cells.end - 1), axes(0, options_.n_latent - 1);
        means_(slots, axes) = options_.latent_scale * encoder_.output()(axes, slots).t();

        const Range decoded = decoded_part(cells, batch);
        if (decoded.size() == 0) return 0;
        for (size_t j = decoded.begin; j < decoded.end && set_.n_batches > 0; ++j) {
            decoder_.input().col(j).zeros();
            decoder_.input().at(options_.n_latent + set_.batch[batch.cells[j]], j) = 1;
        }
        const double divergence =
            latent_.forward(encoder_.output(), decoded, batch, decoder_.input());
        decoder_.forward(decoded);
        output_.load(decoder_.output(), decoded);
        return divergence;
    }

    void backward(Range cells, const Minibatch& batch, const Matrix& layout_gradient) {
        const arma::span slots(cells.begin, cells.end - 1), axes(0, options_.n_latent - 1);
        Matrix& head_gradient = encoder_.output_gradient();
        head_gradient.cols(slots).zeros();
        head_gradient(axes, slots) = options_.latent_scale * layout_gradient.cols(slots);
        const Range decoded = decoded_part(cells, batch);
        if (decoded.size() > 0) {
            output_.collect(decoded, decoder_.output_gradient());
            decoder_.backward(decoded, true);
            latent_.backward(encoder_.output(), decoder_.input_gradient(), decoded, batch,
                             head_gradient);
        }
        encoder_.backward(cells, genes_.has_value());
    }

    // Shows the encoder each cell somewhere between its fitted scores and those it would have had
    // as a new cell, with the noise of dropout.
    void perturb_scores(Range cells, const Minibatch& batch) {
        const uint32_t noise_key = make_key(options_.seed, Purpose::kInput, batch.step);
        const uint32_t shrink_key = make_key(options_.seed, Purpose::kShrink, batch.step);
        const size_t rows = set_.scores.n_rows;
        const uint32_t first = 0;
        for (size_t j = cells.begin; j < cells.end; ++j) {
            const size_t cell = batch.cells[j];
            float* input = encoder_.input().colptr(j);
            const float shrink = -uniform(shrink_key, j);
            std::copy_n(set_.scores.colptr(cell), rows, input);
            simd::kernels().gather({&first, &shrink, 1}, set_.excess.colptr(cell), rows, input);
            simd::kernels().add_noise(input, set_.noise.colptr(cell), rows, subkey(noise_key, j));
        }
    }

    const TrainingSet& set_;
    const Options& options_;
    std::optional<GeneLayer> genes_;
    DenseStack encoder_;
    Latent latent_;
    DenseStack decoder_;
    OutputLayer output_;
    LayoutTerms layout_;
    Sparse by_gene_;  // the minibatch, when the first layer reads genes
    Matrix means_;    // cells x latent
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(const TrainingSet& set, const Options& options,
                                          Weights& weights) {
    return std::make_unique<CpuBackend>(set, options, weights);
}

}  // namespace vasc
