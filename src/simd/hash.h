// The integer mixer behind all per-entry noise. Scalar, vector and GPU code must agree on it.
#pragma once

#include <cstdint>

namespace vasc::simd {

constexpr uint32_t kStride = 0x9E3779B9U;  // 2^32 over the golden ratio
constexpr float kUnit = 1.0F / (1U << 23U);

}  // namespace vasc::simd

// Turns a key and a position into 32 mixed bits, in place: MurmurHash3's finaliser constants. A
// macro, since a function would have to be compiled once for each instruction set.
#define VASC_MIX(bits, key)                            \
    (bits) = (bits)*vasc::simd::kStride + (key);       \
    (bits) = ((bits) ^ ((bits) >> 16U)) * 0x85EBCA6BU; \
    (bits) = ((bits) ^ ((bits) >> 13U)) * 0xC2B2AE35U; \
    (bits) ^= (bits) >> 16U
