// The gated cross-entropy and the neighbour term's pairwise sums.
#pragma once

#include "simd/vector.h"

namespace vasc::simd {

// y = sigmoid(a), r = exp(y^2) - 1, and the gate's odds are (r u / (1 - u))^(1 / temperature).
// Complements are computed directly: y and s are often tiny, and sometimes nearly 1.
VASC_KERNEL GateSums gate(float* logits, const float* target, size_t n, float bias, float weight,
                          uint32_t key, const Gate& shared) {
    const Gate g = shared;
    const float bound = g.clip ? kClippedLogitBound : kLogitBound, cold = 1 / g.temperature;
    Floats loss{}, total{};
    for (size_t i = 0; i < n; i += kLanes) {
        const size_t left = n - i;
        const Floats x = load(target + i, left), raw = load(logits + i, left) + bias;
        const Floats a = clamp(raw, -bound, bound), against = exp(-a);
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
        if (g.clip) {
            gradient = o < kOutputClip ? Floats{} : gradient;
            gradient = not_o < kOutputClip ? Floats{} : gradient;
            o = clamp(o, kOutputClip, 1 - kOutputClip);
            not_o = clamp(not_o, kOutputClip, 1 - kOutputClip);
        }
        // The last term is zero unless the logit is NaN, which log() would hide.
        loss -= keep_first(x * log(o) + (1 - x) * log(not_o) + 0 * a, left);
        total += keep_first(gradient, left);
        store(logits + i, gradient, left);
    }
    return {sum(loss) * weight, sum(total)};
}

VASC_KERNEL float affinities(const float* points, size_t n, size_t dims, size_t i, float sharpness,
                             float* out) {
    Floats total{};
    for (size_t j = 0; j < n; j += kLanes) {
        Floats distance{};
        for (const float* axis = points; axis != points + dims * n; axis += n) {
            const Floats gap = axis[i] - load(axis + j, n - j);
            distance += gap * gap;
        }
        const Ints self = lanes() + static_cast<int32_t>(j) == static_cast<int32_t>(i);
        const Floats affinity = self ? Floats{} : keep_first(1 / (1 + sharpness * distance), n - j);
        store(out + j, affinity, n - j);
        total += affinity;
    }
    return sum(total);
}

VASC_KERNEL void repel(const float* points, size_t n, size_t dims, size_t i, const float* affinity,
                       const float* share, float* force) {
    for (size_t d = 0; d < dims; ++d) {
        const float* axis = points + d * n;
        Floats total{};
        for (size_t j = 0; j < n; j += kLanes) {
            const Floats k = load(affinity + j, n - j);
            total +=
                k * k * (share[i] + load(share + j, n - j)) * (axis[i] - load(axis + j, n - j));
        }
        force[d] = sum(total);
    }
}

}  // namespace vasc::simd
