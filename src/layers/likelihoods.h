// What the output layer's logits say about the values. Both have VASC's zero-inflation layer.
#pragma once

#include "core/input.h"
#include "simd/kernels.h"

namespace vasc {

// One gene in the cells of a minibatch.
struct GeneOutput {
    float* logits;  // without the bias
    float bias;
    const float* targets;
    size_t n_cells;
    const float* positive;  // the targets above zero
    size_t n_positive;
};

class Likelihood {
  public:
    virtual ~Likelihood() = default;
    // Replaces the logits by the gradient of `weight` times the loss.
    virtual simd::GeneSums evaluate(size_t gene, GeneOutput output, float weight) const = 0;
};

// The cross-entropy of values from 0 to 1, behind a gate that is sampled: a cell draws
// uniform(subkey(key, gene), its place in the minibatch).
class GatedEntropy : public Likelihood {
  public:
    GatedEntropy(simd::Gate gate, uint32_t key) : gate_(gate), key_(key) {}
    simd::GeneSums evaluate(size_t gene, GeneOutput output, float weight) const override;

  private:
    simd::Gate gate_;
    uint32_t key_;
};

// Negative binomial counts, behind a gate that is summed out. A logit is the log of a share.
class ZeroInflatedCounts : public Likelihood {
  public:
    // `lists` are of the same cells as `depths`. Without them, every cell measured every gene.
    ZeroInflatedCounts(simd::CountLaw law, const float* depths, const GeneLists* lists = nullptr)
        : law_(law), depths_(depths), lists_(lists) {}
    simd::GeneSums evaluate(size_t gene, GeneOutput output, float weight) const override;

  private:
    simd::CountLaw law_;
    const float* depths_;
    const GeneLists* lists_;
};

// The places in Network::likelihood.
enum CountParameter { kLogLambda, kLogSize, kCountParameters };

// Beyond these the law no longer changes, or its gamma function overflows.
constexpr float kLeastLogParameter = -10, kMostLogParameter = 5;

simd::CountLaw count_law(const Vector& parameters, bool zero_inflation);

}  // namespace vasc
