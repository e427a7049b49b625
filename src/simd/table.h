// Compiles every kernel for the target that the including file describes.
#pragma once

#include "simd/loss_kernels.h"
#include "simd/product_kernels.h"
#include "simd/stream_kernels.h"

namespace vasc::simd {

static const Kernels& table(const char* name) {
    static const Kernels kernels{name,   multiply,  gather,     scatter, update,    gate,
                                 log2p1, add_noise, affinities, repel,   find_above};
    return kernels;
}

}  // namespace vasc::simd
