// The loops of the search for nearest neighbours.
#pragma once

#include "simd/vector.h"

namespace vasc::simd {

VASC_KERNEL size_t find_above(const float* values, size_t n, float bar, uint32_t* found) {
    constexpr size_t kWord = 64;
    const Floats bars = all(bar);
    size_t count = 0, first = 0;
    for (; first + kWord <= n; first += kWord) {
        uint64_t above = 0;
        VASC_UNROLL for (size_t i = 0; i < kWord; i += kLanes) {
            const Floats x = load(values + first + i);
            above |= static_cast<uint64_t>(VASC_ABOVE_BITS(x, bars)) << i;
        }
        for (; above != 0; above &= above - 1) {
            found[count++] = static_cast<uint32_t>(first + __builtin_ctzll(above));
        }
    }
    for (; first < n; ++first) {
        if (values[first] > bar) found[count++] = static_cast<uint32_t>(first);
    }
    return count;
}

VASC_KERNEL void fold_maxima(const float* values, size_t n, size_t n_groups, float* maxima) {
    for (size_t group = 0; group < n_groups; group += kLanes) {
        Floats most = all(-__FLT_MAX__);
        for (size_t i = group; i + kLanes <= n; i += n_groups) {
            const Floats x = load(values + i);
            most = x > most ? x : most;
        }
        store(maxima + group, most);
    }
}

VASC_KERNEL void distances(const float* query, const float* points, size_t dims,
                           const uint32_t* chosen, size_t n, float* out) {
    for (size_t j = 0; j < n; ++j) {
        Floats total{};
        for (size_t d = 0; d < dims; d += kLanes) {
            const Floats gap =
                load(query + d, dims - d) - load(points + chosen[j] * dims + d, dims - d);
            total += gap * gap;
        }
        out[j] = sum(total);
    }
}

}  // namespace vasc::simd
