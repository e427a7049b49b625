// Kernels that make one pass over an array.
#pragma once

#include "simd/vector.h"

namespace vasc::simd {

VASC_KERNEL float update(Weights w, const float* gradient, float l1, const UpdateRule& shared) {
    const UpdateRule rule = shared;  // a copy cannot alias the weights, so it stays in registers
    Floats magnitude{};
    for (size_t i = 0; i < w.size; i += kLanes) {
        const size_t left = w.size - i;
        if (w.size >= kFetchAhead / 2) {
            __builtin_prefetch(w.value + i + kFetchAhead);
            __builtin_prefetch(w.square + i + kFetchAhead);
        }
        const Floats value = load(w.value + i, left);
        const Floats sign = value > 0 ? all(1) : (value < 0 ? all(-1) : Floats{});
        Floats g = load(gradient + i, left) + l1 * sign;
        const Floats square =
            rule.square_decay * load(w.square + i, left) + (1 - rule.square_decay) * g * g;
        if (w.mean) {
            g = rule.mean_decay * load(w.mean + i, left) + (1 - rule.mean_decay) * g;
            store(w.mean + i, g, left);
        }
        store(w.square + i, square, left);
        store(w.value + i, value - rule.rate * g / (VASC_SQRT(square) + rule.epsilon), left);
        magnitude += value * sign;
    }
    return sum(magnitude);
}

VASC_KERNEL void log2p1(float* values, size_t n) {
    for (size_t i = 0; i < n; i += kLanes) {
        const Floats x = load(values + i, n - i);
        // Where 1 + x would round x away, two terms of the series are exact.
        const Floats natural = x < 1e-3F ? x - 0.5F * x * x : log(1 + x);
        store(values + i, natural * (1 / kLn2), n - i);
    }
}

VASC_KERNEL void add_noise(float* values, const float* spread, size_t n, uint32_t key) {
    constexpr float kRootTwelve = 3.46410161514F;
    for (size_t i = 0; i < n; i += kLanes) {
        const Floats noise = (uniforms(key, i) - 0.5F) * kRootTwelve;
        store(values + i, load(values + i, n - i) + load(spread + i, n - i) * noise, n - i);
    }
}

VASC_KERNEL size_t find_above(const float* values, size_t from, size_t n, float bar) {
    while (from + kLanes <= n) {
        const Floats x = load(values + from), bars = all(bar);
        if (VASC_ANY_ABOVE(x, bars)) break;
        from += kLanes;
    }
    while (from < n && !(values[from] > bar)) ++from;
    return from;
}

}  // namespace vasc::simd
