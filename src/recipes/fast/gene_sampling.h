// Decoding a sample of the genes without biasing the gradient.
#pragma once

#include "layers/output_layer.h"

namespace vasc::fast {

// Chances in proportion to `spread`, capped at 1 and summing to `n`. None is zero. Empty if `n`
// is 0 or covers all genes.
std::vector<double> inclusion_chances(const Vector& spread, size_t n);

// Systematic sampling: genes lie end to end, each as long as its chance, under a comb whose teeth
// are 1 apart. Each is drawn with exactly its chance, and weighted by the inverse.
class GeneSampler {
  public:
    explicit GeneSampler(const std::vector<double>& chances);
    // `offset`, in (0, 1), is the first tooth's place.
    void draw(double offset, GeneSample& sample) const;

  private:
    const std::vector<double>& chances_;
    std::vector<double> ends_;
    size_t n_teeth_ = 0;
};

}  // namespace vasc::fast
