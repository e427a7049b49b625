// The repulsion between the cells of a map.
#pragma once

#include "simd/vector.h"

namespace vasc::simd {

VASC_KERNEL void repel(const float* points, const float* mass, size_t n, size_t dims, float softening, float* force, float* crowd) {
    constexpr size_t kRun = 64, kTogether = 4;
    float weights[kRun * kLanes];
    for (size_t i = 0; i < n; i += kLanes) {
        Floats near{};
        for (size_t first = 0; first < n; first += kRun) {
            const size_t run = n - first < kRun ? n - first : kRun;
            for (size_t d = 0; d < dims; ++d) {
                const float* axis = points + d * n;
                const Floats own = load(axis + i, n - i);
                for (size_t j = 0; j < run; ++j) {
                    const Floats gap = own - axis[first + j];
                    Floats x = gap * gap;
                    if (d > 0) x += load(weights + j * kLanes);
                    if (d + 1 == dims) {
                        const Floats weight = 1 / ((softening + x) * (1 + x));
                        near += weight * (softening + x);
                        x = weight * mass[first + j];
                    }
                    store(weights + j * kLanes, x);
                }
            }
            for (size_t d = 0; d < dims; ++d) {
                const float* axis = points + d * n;
                const Floats own = load(axis + i, n - i);
                Floats total[kTogether] = {first > 0 ? load(force + d * n + i, n - i) : Floats{}};
                for (size_t j = 0; j < run; j += kTogether) {
                    VASC_UNROLL for (size_t k = 0; k < kTogether; ++k) {
                        if (j + k >= run) break;
                        total[k] += load(weights + (j + k) * kLanes) * (own - axis[first + j + k]);
                    }
                }
                store(force + d * n + i, total[0] + total[1] + total[2] + total[3], n - i);
            }
        }
        store(crowd + i, near - 1, n - i);
    }
}

}  // namespace vasc::simd
