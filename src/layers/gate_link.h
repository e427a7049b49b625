// What a decoder logit means. The gate is random, so the value that a logit stands for is neither
// its sigmoid nor its mean output, but the target for which that logit has the least expected loss.
#pragma once

#include "core/matrix.h"

namespace vasc {

class GateLink {
  public:
    GateLink(bool zero_inflation, float temperature);

    float value(float logit) const;

  private:
    std::vector<float> values_;  // at evenly spaced logits
};

}  // namespace vasc
