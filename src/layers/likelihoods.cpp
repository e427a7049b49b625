#include "layers/likelihoods.h"

#include "core/random.h"

namespace vasc {

simd::GeneSums GatedEntropy::evaluate(size_t gene, GeneOutput output, float weight) const {
    return simd::kernels().gate(output.logits, output.targets, output.n_cells, output.bias, weight,
                                subkey(key_, gene), gate_);
}

simd::GeneSums ZeroInflatedCounts::evaluate(size_t gene, GeneOutput output, float weight) const {
    // A cell that did not measure the gene has a depth of zero for it, and so no loss.
    std::vector<float> masked(lists_ && lists_->is_partial(gene) ? output.n_cells : 0);
    for (size_t j = 0; j < masked.size(); ++j) masked[j] = depths_[j] * lists_->has(j, gene);
    const float* depths = masked.empty() ? depths_ : masked.data();
    simd::GeneSums sums = simd::kernels().counts(output.logits, output.targets, depths,
                                                 output.n_cells, output.bias, weight, law_);
    const simd::GeneSums rest =
        simd::kernels().count_constants(output.positive, output.n_positive, law_);
    sums.loss += weight * rest.loss;
    sums.size += weight * rest.size;
    return sums;
}

simd::CountLaw count_law(const Vector& parameters, bool zero_inflation) {
    constexpr double kStep = 1e-5;
    const float size = std::exp(parameters[kLogSize]);
    // std::lgamma() writes a global, so threads may not share it.
    const auto log_gamma = [&](double factor) { return std::log(std::tgamma(size * factor)); };
    const double digamma = (log_gamma(1 + kStep) - log_gamma(1 - kStep)) / (2 * kStep * size);
    return {zero_inflation, std::exp(parameters[kLogLambda]), size,
            static_cast<float>(log_gamma(1)), static_cast<float>(digamma)};
}

}  // namespace vasc
