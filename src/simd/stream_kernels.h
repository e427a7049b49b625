// Kernels that make one pass over an array.
#pragma once

#include "simd/vector.h"

namespace vasc::simd {

VASC_KERNEL Norms update(Weights w, const float* gradient, Penalty penalty,
                         const UpdateRule& shared) {
    const UpdateRule rule = shared;  // a copy cannot alias the weights, so it stays in registers
    Floats magnitude{}, squares{};
    for (size_t i = 0; i < w.size; i += kLanes) {
        const size_t left = w.size - i;
        if (w.size >= kFetchAhead / 2) {
            __builtin_prefetch(w.value + i + kFetchAhead);
            __builtin_prefetch(w.square + i + kFetchAhead);
        }
        const Floats value = load(w.value + i, left);
        const Floats sign = value > 0 ? all(1) : (value < 0 ? all(-1) : Floats{});
        Floats g = load(gradient + i, left) + penalty.l1 * sign;
        g += penalty.l2 * value;
        const Floats square =
            rule.square_decay * load(w.square + i, left) + (1 - rule.square_decay) * g * g;
        if (w.mean) {
            g = rule.mean_decay * load(w.mean + i, left) + (1 - rule.mean_decay) * g;
            store(w.mean + i, g, left);
        }
        store(w.square + i, square, left);
        store(w.value + i, value - rule.rate * g / (VASC_SQRT(square) + rule.epsilon), left);
        magnitude += value * sign;
        squares += value * value;
    }
    return {sum(magnitude), sum(squares)};
}

VASC_KERNEL void log2p1(float* values, size_t n) {
    for (size_t i = 0; i < n; i += kLanes) {
        store(values + i, log1p(load(values + i, n - i)) * (1 / kLn2), n - i);
    }
}

VASC_KERNEL void exp2m1(float* values, size_t n) {
    for (size_t i = 0; i < n; i += kLanes) {
        store(values + i, expm1(clamp(load(values + i, n - i) * kLn2, -80, 80)), n - i);
    }
}

VASC_KERNEL void softmax(float* values, size_t n) {
    float most = -__FLT_MAX__;
    for (size_t i = 0; i < n; ++i) most = values[i] > most ? values[i] : most;
    Floats total{};
    for (size_t i = 0; i < n; i += kLanes) {
        const Floats x =
            keep_first(decay(keep_first(most - load(values + i, n - i), n - i)), n - i);
        store(values + i, x, n - i);
        total += x;
    }
    const float scale = 1 / sum(total);
    for (size_t i = 0; i < n; i += kLanes)
        store(values + i, load(values + i, n - i) * scale, n - i);
}

// Box and Muller's method. cos(2 pi u) is the sine of an angle within a right one, by its series.
VASC_KERNEL void normals(float* out, size_t n, uint32_t key) {
    constexpr float kTurn = 6.28318530718F;
    for (size_t i = 0; i < n; i += kLanes) {
        const Floats u = uniforms(key, 2 * i + 1, 2) - 0.5F;
        const Floats t = ((u < 0 ? -u : u) - 0.25F) * kTurn;
        Floats series = all(1);
        VASC_UNROLL for (int k = 10; k > 0; k -= 2) {
            series = 1 - series * t * t * (1 / static_cast<float>(k * (k + 1)));
        }
        store(out + i, VASC_SQRT(-2 * log(uniforms(key, 2 * i, 2))) * t * series, n - i);
    }
}

VASC_KERNEL void add_noise(float* values, const float* spread, size_t n, uint32_t key) {
    constexpr float kRootTwelve = 3.46410161514F;
    for (size_t i = 0; i < n; i += kLanes) {
        const Floats noise = (uniforms(key, i) - 0.5F) * kRootTwelve;
        store(values + i, load(values + i, n - i) + load(spread + i, n - i) * noise, n - i);
    }
}

VASC_KERNEL void mask(float* values, const float* kept, size_t n) {
    for (size_t i = 0; i < n; i += kLanes) {
        store(values + i, load(kept + i, n - i) > 0 ? load(values + i, n - i) : Floats{}, n - i);
    }
}

}  // namespace vasc::simd
