// Vectors of the including target's width, and elementary functions on them. Everything is static,
// so that the linker cannot swap one target's copy for another's.
#pragma once

#include <cstring>

#include "simd/hash.h"
#include "simd/kernels.h"

#define VASC_KERNEL VASC_TARGET static
#define VASC_INLINE VASC_TARGET static inline __attribute__((always_inline))
#define VASC_UNROLL _Pragma("GCC unroll 16")

namespace vasc::simd {

constexpr size_t kLanes = VASC_LANES;
// How far, in floats, passes over long arrays fetch ahead of themselves.
constexpr size_t kFetchAhead = 1024;
using Floats = float __attribute__((vector_size(4 * kLanes)));
using Ints = int32_t __attribute__((vector_size(4 * kLanes)));
using Bits = uint32_t __attribute__((vector_size(4 * kLanes)));

VASC_INLINE Floats all(float x) { return x - Floats{}; }

VASC_INLINE Ints lanes() {
    Ints index;
    VASC_UNROLL for (size_t i = 0; i < kLanes; ++i) index[i] = static_cast<int32_t>(i);
    return index;
}

// With `left` below a full vector, only that many values are touched; the rest load as zero.
VASC_INLINE Floats load(const float* from, size_t left = kLanes) {
    Floats x;
    if (__builtin_expect(left >= kLanes, 1)) {
        std::memcpy(&x, from, sizeof x);
        return x;
    }
#ifdef VASC_LOAD_FIRST
    return VASC_LOAD_FIRST(from, left);
#else
    float part[kLanes] = {};
    VASC_UNROLL for (size_t i = 0; i < kLanes; ++i) part[i] = i < left ? from[i] : 0;
    std::memcpy(&x, part, sizeof x);
    return x;
#endif
}

VASC_INLINE void store(float* to, Floats x, size_t left = kLanes) {
    if (__builtin_expect(left >= kLanes, 1)) {
        std::memcpy(to, &x, sizeof x);
        return;
    }
#ifdef VASC_STORE_FIRST
    VASC_STORE_FIRST(to, x, left);
#else
    VASC_UNROLL for (size_t i = 0; i < kLanes; ++i) {
        if (i < left) to[i] = x[i];
    }
#endif
}

VASC_INLINE Floats keep_first(Floats x, size_t left) {
    return left >= kLanes ? x : (lanes() < static_cast<int32_t>(left) ? x : Floats{});
}

VASC_INLINE float sum(Floats x) {
    using Four = float __attribute__((vector_size(16)));
    Four parts[kLanes / 4];
    std::memcpy(parts, &x, sizeof x);
    VASC_UNROLL for (size_t i = 1; i < kLanes / 4; ++i) parts[0] += parts[i];
    return (parts[0][0] + parts[0][2]) + (parts[0][1] + parts[0][3]);
}

// NaN passes through, so that a diverged fit is noticed.
VASC_INLINE Floats clamp(Floats x, float low, float high) {
    x = x < low ? all(low) : x;
    return x > high ? all(high) : x;
}

constexpr float kLn2 = 0.69314718056F;

// (e^x - 1) / x by its series: exact to float precision for |x| up to 1 with 10 terms.
template <int kTerms>
VASC_INLINE Floats expm1_over_x(Floats x) {
    float factorial = 1;
    VASC_UNROLL for (int i = 2; i <= kTerms; ++i) factorial *= static_cast<float>(i);
    Floats series = all(1 / factorial);
    VASC_UNROLL for (int i = kTerms; i > 1; --i) {
        factorial /= static_cast<float>(i);
        series = series * x + 1 / factorial;
    }
    return series;
}

// For |x| < 87: splits off a power of two, leaving at most ln(2) / 2 for the series.
VASC_INLINE Floats exp(Floats x) {
    const Ints biased = __builtin_convertvector(x * (1 / kLn2) + 127.5F, Ints);
    // Unsigned, since NaN converts to the lowest integer.
    const Floats rest = x - __builtin_convertvector((Ints)((Bits)biased - 127U), Floats) * kLn2;
    return (1 + rest * expm1_over_x<6>(rest)) * (Floats)((Bits)biased << 23U);
}

// exp(-x) for x from 0 on, never quite zero.
VASC_INLINE Floats decay(Floats x) { return exp(x > 60 ? all(-60) : -x); }

// For positive, normal x: a mantissa m near 1, then log m = 2 atanh((m - 1) / (m + 1)).
VASC_INLINE Floats log(Floats x) {
    constexpr uint32_t kRootHalf = 0x3F3504F3;
    const Ints power = (Ints)((Bits)x - kRootHalf) >> 23;
    const auto mantissa = (Floats)((Bits)x - ((Bits)power << 23U));
    const Floats t = (mantissa - 1) / (mantissa + 1);
    const Floats t2 = t * t;
    const Floats series = ((t2 * (2.0F / 7) + 2.0F / 5) * t2 + 2.0F / 3) * t2 + 2;
    return __builtin_convertvector(power, Floats) * kLn2 + t * series;
}

// These two keep their precision near zero.
VASC_INLINE Floats expm1(Floats x) { return x * x < 0.01F ? x * expm1_over_x<4>(x) : exp(x) - 1; }
VASC_INLINE Floats log1p(Floats x) { return x < 1e-3F ? x - 0.5F * x * x : log(1 + x); }

// uniform(key, first), uniform(key, first + stride), ... as core/random.h defines them.
VASC_INLINE Floats uniforms(uint32_t key, size_t first, uint32_t stride = 1) {
    Bits bits = (Bits)lanes() * stride + static_cast<uint32_t>(first);
    VASC_MIX(bits, key);
    return (__builtin_convertvector((Ints)(bits >> 9U), Floats) + 0.5F) * kUnit;
}

}  // namespace vasc::simd
