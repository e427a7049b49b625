// The update rule of RMSprop or Adam at one step.
#pragma once

#include <cmath>

#include "simd/kernels.h"

namespace vasc {

constexpr float kEpsilon = 1e-8F, kMeanDecay = 0.9F, kSquareDecay = 0.99F;

// Adam's scaling alone, for weights that few steps touch: their momentum would be stale.
inline simd::UpdateRule without_momentum(float rate) { return {rate, 0, kSquareDecay, kEpsilon}; }

inline simd::UpdateRule update_rule(bool adam, float rate, size_t step) {
    if (!adam) return {rate, 0, 0.9F, kEpsilon};
    const auto t = static_cast<float>(step + 1);
    rate *= std::sqrt(1 - std::pow(kSquareDecay, t)) / (1 - std::pow(kMeanDecay, t));
    return {rate, kMeanDecay, kSquareDecay, kEpsilon};
}

}  // namespace vasc
