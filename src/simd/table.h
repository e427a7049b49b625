// Compiles every kernel for the target that the including file describes.
#pragma once

#include "simd/count_kernels.h"
#include "simd/loss_kernels.h"
#include "simd/map_kernels.h"
#include "simd/product_kernels.h"
#include "simd/search_kernels.h"
#include "simd/stream_kernels.h"

namespace vasc::simd {

static const Kernels& table(const char* name) {
    static const Kernels kernels{name,   multiply, gather,          scatter,         update,
                                 gate,   counts,   count_constants, expected_shares, zero_chances,
                                 log2p1, exp2m1,   add_noise,       normals,         mask,
                                 repel,  attract,  find_above,      fold_maxima,     distances,
                                 softmax};
    return kernels;
}

}  // namespace vasc::simd
