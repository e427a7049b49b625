// The last decoder layer with its gate, loss and update, fused by tiles of genes so that no
// cells x genes array and no full gradient is ever stored.
#pragma once

#include "core/backend.h"
#include "layers/trainable.h"

namespace vasc {

// The decoded cells' values: rows of a cells x genes matrix from `first` on, wrapping round.
struct Targets {
    const Sparse& by_gene;
    size_t first;
};

class OutputLayer {
  public:
    OutputLayer(Trainable layer, const Options& options, size_t capacity);

    // Takes a run of the last hidden layer's cells.
    void load(const Matrix& hidden, Range cells);
    // Chunks of genes are independent. Each updates its weights and returns its loss.
    size_t n_chunks() const { return chunks_.size(); }
    double train(size_t chunk, const Matrix& hidden, const Targets& targets,
                 const Minibatch& batch);
    // The loss's gradient in the hidden layer, once every chunk is done.
    void collect(Range cells, Matrix& gradient) const;

  private:
    struct Scratch {
        Matrix weight;    // hidden x tile: the sampled genes' weights, and then their gradient
        Matrix logits;    // cells x tile, and then their gradient
        Matrix target;    // cells x tile
        Vector gradient;  // of the tile's biases
    };

    double train_tile(size_t chunk, Range tile, const Matrix& hidden, const Targets& targets,
                      const Minibatch& batch);

    Trainable layer_;
    const Options& options_;
    Matrix hidden_t_;  // cells x hidden
    std::vector<Scratch> chunks_;
    std::vector<Matrix> partial_;  // each chunk's share of the hidden layer's gradient
};

}  // namespace vasc
