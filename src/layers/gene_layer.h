// The trained first layer: sparse genes in, with dropout and an L1 penalty, and no activation.
#pragma once

#include "core/sparse.h"
#include "layers/trainable.h"

namespace vasc {

class GeneLayer {
  public:
    GeneLayer(Trainable layer, float dropout, float l1, size_t capacity);

    // `by_gene` is the minibatch, cells x genes. Leaves partial sums for collect(). An input is
    // dropped where uniform(subkey(key, gene), cell) is below the dropout rate.
    void forward(const Sparse& by_gene, uint32_t key);
    void collect(Range cells, Matrix& out) const;
    // Updates the weights, and returns the penalty from before.
    double backward(const Sparse& by_gene, const Matrix& delta, const simd::UpdateRule& rule);

  private:
    // Calls task(chunk, gene, the gene's entries after dropout).
    template <class Task>
    void for_each_gene(const Sparse& by_gene, const Task& task) const;

    Trainable layer_;
    float dropout_, l1_;
    uint32_t key_ = 0;
    std::vector<Matrix> partial_;  // one for each chunk of genes
};

}  // namespace vasc
