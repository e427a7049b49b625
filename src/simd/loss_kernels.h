// The gated cross-entropy.
#pragma once

#include "simd/vector.h"

namespace vasc::simd {

// y = sigmoid(a), r = exp(y^2) - 1, and the gate's odds are (r u / (1 - u))^(1 / temperature).
// Complements are computed directly: y and s are often tiny, and sometimes nearly 1.
VASC_KERNEL GeneSums gate(float* logits, const float* target, size_t n, float bias, float weight,
                          uint32_t key, const Gate& shared) {
    const Gate g = shared;
    const float cold = 1 / g.temperature;
    Floats loss{}, total{};
    for (size_t i = 0; i < n; i += kLanes) {
        const size_t left = n - i;
        const Floats x = load(target + i, left), raw = load(logits + i, left) + bias;
        const Floats a = clamp(raw, -kLogitBound, kLogitBound), against = exp(-a);
        const Floats y = 1 / (1 + against), not_y = against * y;
        Floats o = y, not_o = not_y, slope = not_y;
        if (g.zero_inflation) {
            const Floats ratio = expm1_over_x<10>(y * y), r = y * y * ratio, u = uniforms(key, i);
            Floats kept = r * u, dropped = 1 - u;
            if (cold != 1) {
                kept = exp(clamp(log(kept / dropped) * cold, -60, 60));
                dropped = all(1);
            }
            const Floats share = 1 / (kept + dropped), not_s = dropped * share;
            o = y * kept * share;
            not_o = not_y + y * not_s;
            slope *= 1 + not_s * (2 * cold) * (1 + r) / ratio;
        }
        Floats gradient = (o - x) / not_o * slope * weight;
        gradient = a == raw ? gradient : Floats{};
        gradient = o < kOutputClip ? Floats{} : gradient;
        gradient = not_o < kOutputClip ? Floats{} : gradient;
        o = clamp(o, kOutputClip, 1 - kOutputClip);
        not_o = clamp(not_o, kOutputClip, 1 - kOutputClip);
        // The last term is zero unless the logit is NaN, which log() would hide.
        loss -= keep_first(x * log(o) + (1 - x) * log(not_o) + 0 * a, left);
        total += keep_first(gradient, left);
        store(logits + i, gradient, left);
    }
    return {sum(loss) * weight, sum(total)};
}

}  // namespace vasc::simd
