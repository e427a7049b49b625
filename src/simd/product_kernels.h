// Dense and sparse matrix products.
#pragma once

#include "simd/vector.h"

namespace vasc::simd {

// A panel of A, this many vectors high and kDepth long, stays in L1 while B streams past it.
constexpr size_t kPanelVectors = VASC_PANEL_VECTORS;
constexpr size_t kDepth = 128;
constexpr size_t kBlockColumns = 6;

// Rows from `row` on, and steps from `step` to `step + depth` of the sum.
struct Panel {
    const Floats* packed;
    size_t row, step, depth;
};

constexpr size_t kCacheLine = 16;  // floats

// A block of C that fits in registers.
template <size_t kVectors, size_t kColumns>
VASC_INLINE void multiply_block(const Product& p, const Panel& panel, size_t column,
                                size_t& fetched) {
    Floats total[kColumns][kVectors] = {};
    const size_t down = p.b_row_stride, across = p.b_column_stride;
    const float* b = p.b + panel.step * down + column * across;
    const Floats* a = panel.packed;
    // One line for each turn of the loop; with nothing left to fetch, a line that is in cache.
    const bool fetching = fetched + panel.depth * kCacheLine <= p.upcoming_size;
    const float* ahead = fetching ? p.upcoming + fetched : b;
    const size_t pace = fetching ? kCacheLine : 0;
    fetched += pace * panel.depth;
    for (const Floats* end = a + panel.depth * kVectors; a != end; a += kVectors, b += down) {
        __builtin_prefetch(ahead, 0, 2);
        ahead += pace;
        VASC_UNROLL for (size_t j = 0; j < kColumns; ++j) {
            const Floats factor = all(b[j * across]);
            VASC_UNROLL for (size_t v = 0; v < kVectors; ++v) total[j][v] += a[v] * factor;
        }
    }
    const bool add = p.accumulate || panel.step > 0, last = panel.step + panel.depth == p.k;
    const float* bias = last ? p.bias : nullptr;
    const float* mask = last ? p.mask : nullptr;
    const bool rectify = last && p.rectify;
    float* c = p.c;
    const size_t stride = p.c_stride, first_row = panel.row, rows = p.m;
    VASC_UNROLL for (size_t j = 0; j < kColumns; ++j) {
        VASC_UNROLL for (size_t v = 0; v < kVectors; ++v) {
            const size_t row = first_row + v * kLanes, at = (column + j) * stride + row;
            const size_t left = v + 1 < kVectors ? kLanes : rows - row;
            Floats x = total[j][v];
            if (add) x += load(c + at, left);
            if (bias) x += load(bias + row, left);
            if (rectify) x = x < 0 ? Floats{} : x;
            if (mask) x = load(mask + at, left) > 0 ? x : Floats{};
            store(c + at, x, left);
        }
    }
}

template <size_t kVectors>
VASC_KERNEL void multiply_rows(const Product& p, size_t row, size_t& fetched) {
    if constexpr (kVectors > 1) {
        if (p.m - row <= (kVectors - 1) * kLanes)
            return multiply_rows<kVectors - 1>(p, row, fetched);
    }
    // Aligned by hand: sanitizers and some compilers do not align large locals.
    float space[(kDepth * kVectors + 1) * kLanes];
    const size_t skew = reinterpret_cast<uintptr_t>(space) / sizeof(float) % kLanes;
    auto* packed = reinterpret_cast<Floats*>(space + kLanes - skew);
    for (size_t step = 0; step < p.k; step += kDepth) {
        const Panel panel{packed, row, step, p.k - step < kDepth ? p.k - step : kDepth};
        for (size_t l = 0; l < panel.depth; ++l) {
            const float* a = p.a + (step + l) * p.a_stride + row;
            VASC_UNROLL for (size_t v = 0; v < kVectors; ++v) {
                packed[l * kVectors + v] = load(a + v * kLanes, p.m - row - v * kLanes);
            }
        }
        size_t j = 0;
        for (; j + kBlockColumns <= p.n; j += kBlockColumns) {
            multiply_block<kVectors, kBlockColumns>(p, panel, j, fetched);
        }
        for (; j + 2 <= p.n; j += 2) multiply_block<kVectors, 2>(p, panel, j, fetched);
        if (j < p.n) multiply_block<kVectors, 1>(p, panel, j, fetched);
    }
}

VASC_KERNEL void multiply(const Product& p) {
    size_t fetched = 0;
    for (size_t row = 0; row < p.m; row += kPanelVectors * kLanes) {
        multiply_rows<kPanelVectors>(p, row, fetched);
    }
}

template <size_t kVectors>
VASC_INLINE void gather_into(Floats* total, Entries e, const float* matrix, size_t stride,
                             size_t left) {
    for (size_t i = 0; i < e.size; ++i) {
        const float* column = matrix + e.index[i] * stride;
        const Floats factor = all(e.value[i]);
        VASC_UNROLL for (size_t v = 0; v < kVectors; ++v) {
            total[v] += load(column + v * kLanes, v + 1 < kVectors ? kLanes : left) * factor;
        }
    }
}

// Takes rows kVectors vectors at a time while they last, then fewer.
template <size_t kVectors>
VASC_INLINE void gather_rows(Entries e, const float* matrix, size_t rows, size_t row, float* out) {
    for (; row + (kVectors - 1) * kLanes < rows; row += kVectors * kLanes) {
        const size_t left = rows - row - (kVectors - 1) * kLanes;
        Floats total[kVectors] = {};
        // Two calls, so that the usual one is compiled without the test for a short vector.
        if (left >= kLanes) {
            gather_into<kVectors>(total, e, matrix + row, rows, kLanes);
        } else {
            gather_into<kVectors>(total, e, matrix + row, rows, left);
        }
        VASC_UNROLL for (size_t v = 0; v < kVectors; ++v) {
            const size_t at = row + v * kLanes;
            store(out + at, load(out + at, rows - at) + total[v], rows - at);
        }
    }
    if constexpr (kVectors > 1)
        gather_rows<(kVectors > 8 ? 8 : kVectors / 2)>(e, matrix, rows, row, out);
}

VASC_KERNEL void gather(Entries entries, const float* matrix, size_t rows, float* out) {
    gather_rows<10>(entries, matrix, rows, 0, out);
}

VASC_KERNEL void scatter(Entries e, const float* column, size_t rows, float* matrix) {
    constexpr size_t kVectors = 8;
    size_t row = 0;
    for (; row + kVectors * kLanes <= rows; row += kVectors * kLanes) {
        Floats held[kVectors];
        VASC_UNROLL for (size_t v = 0; v < kVectors; ++v) {
            held[v] = load(column + row + v * kLanes);
            __builtin_prefetch(column + row + v * kLanes + kFetchAhead);
        }
        for (size_t i = 0; i < e.size; ++i) {
            float* out = matrix + e.index[i] * rows + row;
            const Floats factor = all(e.value[i]);
            VASC_UNROLL for (size_t v = 0; v < kVectors; ++v) {
                store(out + v * kLanes, load(out + v * kLanes) + held[v] * factor);
            }
        }
    }
    for (; row < rows; row += kLanes) {
        const size_t left = rows - row;
        for (size_t i = 0; i < e.size; ++i) {
            float* out = matrix + e.index[i] * rows + row;
            store(out, load(out, left) + load(column + row, left) * e.value[i], left);
        }
    }
}

}  // namespace vasc::simd
