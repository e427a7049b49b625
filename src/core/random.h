// Noise as a function of seed, purpose, step and position: no generator holds any state.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "simd/hash.h"

#ifdef __CUDACC__
#define VASC_ANY_DEVICE __host__ __device__ inline
#else
#define VASC_ANY_DEVICE inline
#endif

namespace vasc {

enum class Purpose : uint32_t {
    kWeights,
    kOrder,
    kDropout,
    kLatent,
    kGate,
    kInput,
    kLayout,
    kGenes,
    kAxes,
    kSketch
};

// The key for one position under another key.
VASC_ANY_DEVICE uint32_t subkey(uint32_t key, size_t position) {
    auto bits = static_cast<uint32_t>(position);
    VASC_MIX(bits, key);
    return bits;
}

VASC_ANY_DEVICE uint32_t make_key(uint32_t seed, Purpose purpose, size_t step) {
    return subkey(subkey(subkey(1, seed), static_cast<size_t>(purpose)), step);
}

// In (0, 1), never at either end.
VASC_ANY_DEVICE float uniform(uint32_t key, size_t position) {
    return (static_cast<float>(subkey(key, position) >> 9U) + 0.5F) * simd::kUnit;
}

VASC_ANY_DEVICE float normal(uint32_t key, size_t position) {
    constexpr float kTurn = 6.28318530718F;
    return sqrtf(-2 * logf(uniform(key, 2 * position))) *
           cosf(kTurn * uniform(key, 2 * position + 1));
}

// A whole number below n.
inline uint32_t below(size_t n, uint32_t key, size_t position) {
    return static_cast<uint32_t>((static_cast<uint64_t>(subkey(key, position)) * n) >> 32U);
}

inline std::vector<uint32_t> permutation(size_t n, uint32_t key) {
    std::vector<uint32_t> order(n);
    std::iota(order.begin(), order.end(), 0);
    for (size_t i = n; i > 1; --i) std::swap(order[i - 1], order[below(i, key, i)]);
    return order;
}

}  // namespace vasc
