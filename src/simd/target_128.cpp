#include "simd/targets.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#define VASC_SQRT(x) _mm_sqrt_ps(x)
#define VASC_ABOVE_BITS(x, bar) _mm_movemask_ps(_mm_cmpgt_ps(x, bar))
#elif defined(__aarch64__)
#include <arm_neon.h>
#define VASC_SQRT(x) vsqrtq_f32(x)
#define VASC_ABOVE_BITS(x, bar) vaddvq_u32(vcgtq_f32(x, bar) & uint32x4_t{1, 2, 4, 8})
#else
#include <cmath>
#define VASC_SQRT(x) (Floats{sqrtf((x)[0]), sqrtf((x)[1]), sqrtf((x)[2]), sqrtf((x)[3])})
#define VASC_ABOVE_BITS(x, bar)                                                 \
    ((((x) > (bar))[0] & 1) | (((x) > (bar))[1] & 2) | (((x) > (bar))[2] & 4) | \
     (((x) > (bar))[3] & 8))
#endif

#define VASC_TARGET
#define VASC_LANES 4
#define VASC_PANEL_VECTORS 2
#include "simd/table.h"

const vasc::simd::Kernels& vasc::simd::kernels_128() { return table("128-bit"); }
