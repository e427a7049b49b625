// What a fitted decoder's logits mean to users. Each function takes one cell's logits, and its
// column of Prepared::sizes.
#pragma once

#include <memory>
#include <variant>

#include "core/matrix.h"

namespace vasc {

// For a decoder trained by GatedEntropy.
struct GatedValues {
    bool zero_inflation = true;
    float temperature = 1;
    VASC_SAVED(zero_inflation, temperature)
};

// For one trained by ZeroInflatedCounts. Values are shown as logs at one depth.
struct Counts {
    bool zero_inflation = true;
    float depth = 1, log_base = 2;
    // The true chance of a zero, at evenly spaced chances from 0 to 1 by the likelihood.
    Vector calibration;
    VASC_SAVED(zero_inflation, depth, log_base, calibration)
};

using ReadoutData = std::variant<GatedValues, Counts>;

class Readout {
  public:
    virtual ~Readout() = default;
    // These two return a factor that the values still lack, for the caller to apply as it widens
    // them.
    virtual float to_expression(float* logits, size_t n, const float* sizes) const = 0;
    virtual float to_dropout(float* logits, size_t n, const float* sizes) const = 0;
};

std::unique_ptr<Readout> make_readout(const ReadoutData& data, const Vector& likelihood);

// Turns the logits of a decoder of counts into the shares of molecules that it expects.
void to_shares(const Counts& data, const Vector& likelihood, Matrix& logits);

}  // namespace vasc
