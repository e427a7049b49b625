// The last decoder layer with its likelihood and update, fused by tiles of genes so that no
// cells x genes array and no full gradient is ever stored.
#pragma once

#include "core/sparse.h"
#include "layers/likelihoods.h"
#include "layers/trainable.h"

namespace vasc {

// The decoded cells' values: rows of a cells x genes matrix from `first` on, wrapping round.
struct Targets {
    const Sparse& by_gene;
    size_t first, n_cells;
};

// Writes one gene's values into `space`, which has room for twice as many.
GeneOutput gene_output(const Targets& targets, size_t gene, float* logits, float bias,
                       float* space);

struct GeneSample {
    Indices genes;               // increasing; empty for all
    std::vector<float> weights;  // one over each gene's chance of being drawn
};

struct OutputStep {
    Targets targets;
    const GeneSample& sample;
    const Likelihood& likelihood;
    simd::UpdateRule rule;
    float l2 = 0;  // the weight of half the weights' sum of squares
};

// Two parts of the loss, and the gradient in the likelihood's log parameters.
struct OutputSums {
    double reconstruction = 0, penalty = 0, lambda = 0, size = 0;

    void operator+=(const OutputSums& other) {
        reconstruction += other.reconstruction;
        penalty += other.penalty;
        lambda += other.lambda;
        size += other.size;
    }
};

class OutputLayer {
  public:
    // A step decodes `n_genes` in at most `capacity` cells.
    OutputLayer(Trainable layer, size_t n_genes, size_t capacity);

    // Takes a run of the last hidden layer's cells.
    void load(const Matrix& hidden, Range cells);
    // Updates the weights, and returns the sums from before.
    OutputSums train(const Matrix& hidden, const OutputStep& step);
    // The loss's gradient in the hidden layer, after train().
    void collect(Range cells, Matrix& gradient) const;

  private:
    struct Scratch {
        Matrix weight;    // hidden x tile: the sampled genes' weights, and then their gradient
        Matrix logits;    // cells x tile, and then their gradient
        Vector targets;   // of one gene
        Vector gradient;  // of the tile's biases
    };

    OutputSums train_tile(size_t chunk, Range tile, const Matrix& hidden, const OutputStep& step);

    Trainable layer_;
    Matrix hidden_t_;  // cells x hidden
    std::vector<Scratch> chunks_;
    std::vector<Matrix> partial_;  // each chunk's share of the hidden layer's gradient
};

}  // namespace vasc
