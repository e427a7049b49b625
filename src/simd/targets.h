// Which instruction sets this build has.
#pragma once

#include "simd/kernels.h"

// GCC on Windows misaligns spilled 256-bit registers, so it keeps to 128 bits.
#if defined(__x86_64__) && !(defined(_WIN32) && !defined(__clang__))
#define VASC_WIDE_X86
#endif

namespace vasc::simd {

const Kernels& kernels_128();
#ifdef VASC_WIDE_X86
const Kernels& kernels_avx2();
const Kernels& kernels_avx512();
#endif

}  // namespace vasc::simd
