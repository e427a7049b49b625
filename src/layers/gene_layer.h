// The trained first layer: sparse genes in, with dropout and an L1 penalty, and no activation.
#pragma once

#include "core/backend.h"
#include "layers/trainable.h"

namespace vasc {

class GeneLayer {
  public:
    GeneLayer(Trainable layer, const Options& options, size_t capacity);

    // `by_gene` is the minibatch, cells x genes. Leaves partial sums for collect().
    void forward(const Sparse& by_gene, size_t step);
    void collect(Range cells, Matrix& out) const;
    // Updates the weights, and returns the penalty from before.
    double backward(const Sparse& by_gene, const Matrix& delta, const Minibatch& batch);

  private:
    // Calls task(chunk, gene, the gene's entries after dropout).
    template <class Task>
    void for_each_gene(const Sparse& by_gene, size_t step, const Task& task) const;

    Trainable layer_;
    const Options& options_;
    std::vector<Matrix> partial_;  // one for each chunk of genes
};

}  // namespace vasc
