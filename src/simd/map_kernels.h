// The forces between the cells of a map.
#pragma once

#include "simd/vector.h"

namespace vasc::simd {

// kDims is the number of dimensions where it is known, so that they stay in registers, and else 0.
template <size_t kDims>
VASC_INLINE float repel_in(const float* points, size_t n, size_t any_dims, float* force) {
    const size_t dims = kDims > 0 ? kDims : any_dims;
    float similarity = 0;
    for (size_t i = 0; i < n; i += kLanes) {
        Floats own[kDims > 0 ? kDims : kMostDimensions], total[kDims > 0 ? kDims : kMostDimensions];
        for (size_t d = 0; d < dims; ++d) {
            own[d] = load(points + d * n + i, n - i);
            total[d] = Floats{};
        }
        Floats others = all(-1);  // a point's similarity to itself is 1
        for (size_t j = 0; j < n; ++j) {
            Floats square = all(1);
            VASC_UNROLL for (size_t d = 0; d < dims; ++d) {
                square += (own[d] - points[d * n + j]) * (own[d] - points[d * n + j]);
            }
            const Floats kernel = 1 / square;
            others += kernel;
            VASC_UNROLL for (size_t d = 0; d < dims; ++d) {
                total[d] += kernel * kernel * (own[d] - points[d * n + j]);
            }
        }
        for (size_t d = 0; d < dims; ++d) store(force + d * n + i, total[d], n - i);
        similarity += sum(keep_first(others, n - i));
    }
    return similarity;
}

VASC_KERNEL float repel(const float* points, size_t n, size_t dims, float* force) {
    return dims == 2 ? repel_in<2>(points, n, dims, force) : repel_in<0>(points, n, dims, force);
}

// In two dimensions a vector holds whole places, which are fetched as one number each.
VASC_INLINE size_t attract_pairs(Entries e, const float* places, size_t cell, float reach2,
                                 float* force) {
    using Pairs = uint64_t __attribute__((vector_size(4 * kLanes)));
    constexpr size_t kPairs = kLanes / 2;
    uint64_t pair = 0;
    std::memcpy(&pair, places + 2 * cell, sizeof pair);
    const auto own = (Floats)(Pairs{} + pair);
    Floats total{};
    size_t i = 0;
    for (; i + kPairs <= e.size; i += kPairs) {
        Pairs others{};
        Floats weight{};
        VASC_UNROLL for (size_t p = 0; p < kPairs; ++p) {
            std::memcpy(&pair, places + 2 * static_cast<size_t>(e.index[i + p]), sizeof pair);
            others[p] = pair;
            weight[2 * p] = weight[2 * p + 1] = e.value[i + p];
        }
        const Floats gap = (Floats)others - own, square = gap * gap;
        const auto swapped = (Floats)((Pairs)square << 32U | (Pairs)square >> 32U);
        total += weight * gap / (reach2 + square + swapped);
    }
    VASC_UNROLL for (size_t lane = 0; lane < kLanes; ++lane) force[lane % 2] += total[lane];
    return i;
}

VASC_KERNEL void attract(Entries e, const float* places, size_t dims, size_t cell, float reach,
                         float* force) {
    const float *own = places + cell * dims, reach2 = reach * reach;
    float total[kMostDimensions];
    total[0] = total[1] = 0;
    for (size_t d = 2; d < dims; ++d) total[d] = 0;
    for (size_t i = dims == 2 ? attract_pairs(e, places, cell, reach2, total) : 0; i < e.size;
         ++i) {
        const float* other = places + e.index[i] * dims;
        float square = reach2;
        for (size_t d = 0; d < dims; ++d) square += (other[d] - own[d]) * (other[d] - own[d]);
        const float weight = e.value[i] / square;
        for (size_t d = 0; d < dims; ++d) total[d] += weight * (other[d] - own[d]);
    }
    for (size_t d = 0; d < dims; ++d) force[d] = reach2 * total[d];
}

}  // namespace vasc::simd
