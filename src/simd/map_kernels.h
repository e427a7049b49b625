// The forces between the cells of a map.
#pragma once

#include "simd/vector.h"

namespace vasc::simd {

VASC_KERNEL float crowding(const float* points, size_t n, size_t dims, const float* at) {
    Floats total{};
    for (size_t i = 0; i < n; i += kLanes) {
        Floats square{};
        for (size_t d = 0; d < dims; ++d) {
            const Floats gap = load(points + d * n + i, n - i) - at[d];
            square += gap * gap;
        }
        total += keep_first(1 / (1 + square), n - i);
    }
    return sum(total) / static_cast<float>(n);
}

// kDims is the number of dimensions where it is known, so that they stay in registers, and else 0.
template <size_t kDims>
VASC_INLINE void repel_in(const float* points, const float* mass, size_t n, size_t any_dims,
                          float softening, float* force) {
    const size_t dims = kDims > 0 ? kDims : any_dims;
    for (size_t i = 0; i < n; i += kLanes) {
        Floats own[kDims > 0 ? kDims : kMostDimensions], total[kDims > 0 ? kDims : kMostDimensions];
        for (size_t d = 0; d < dims; ++d) {
            own[d] = load(points + d * n + i, n - i);
            total[d] = Floats{};
        }
        for (size_t j = 0; j < n; ++j) {
            Floats square{};
            for (size_t d = 0; d < dims; ++d) {
                square += (own[d] - points[d * n + j]) * (own[d] - points[d * n + j]);
            }
            const Floats weight = mass[j] / ((softening + square) * (1 + square));
            for (size_t d = 0; d < dims; ++d) total[d] += weight * (own[d] - points[d * n + j]);
        }
        for (size_t d = 0; d < dims; ++d) store(force + d * n + i, total[d], n - i);
    }
}

VASC_KERNEL void repel(const float* points, const float* mass, size_t n, size_t dims,
                       float softening, float* force) {
    if (dims == 2) return repel_in<2>(points, mass, n, dims, softening, force);
    repel_in<0>(points, mass, n, dims, softening, force);
}

template <size_t kDims>
VASC_INLINE void attract_in(Entries e, const float* places, size_t any_dims, size_t cell,
                            float lasting, float* force) {
    const size_t dims = kDims > 0 ? kDims : any_dims;
    const float* own = places + cell * dims;
    float total[kDims > 0 ? kDims : kMostDimensions];
    for (size_t d = 0; d < dims; ++d) total[d] = 0;
    for (size_t i = 0; i < e.size; ++i) {
        const float* other = places + e.index[i] * dims;
        float square = 1;
        for (size_t d = 0; d < dims; ++d) square += (other[d] - own[d]) * (other[d] - own[d]);
        const float weight = e.value[i] * (1 / square + lasting);
        for (size_t d = 0; d < dims; ++d) total[d] += weight * (other[d] - own[d]);
    }
    for (size_t d = 0; d < dims; ++d) force[d] = total[d];
}

VASC_KERNEL void attract(Entries neighbours, const float* places, size_t dims, size_t cell,
                         float lasting, float* force) {
    if (dims == 2) return attract_in<2>(neighbours, places, dims, cell, lasting, force);
    attract_in<0>(neighbours, places, dims, cell, lasting, force);
}

}  // namespace vasc::simd
