#include "simd/targets.h"

#ifdef VASC_WIDE_X86
#include <immintrin.h>

#define VASC_TARGET __attribute__((target("avx512f,avx512dq,fma")))
#define VASC_LANES 16
#define VASC_PANEL_VECTORS 4
#define VASC_SQRT(x) _mm512_maskz_sqrt_ps(0xFFFF, x)
#define VASC_ABOVE_BITS(x, bar) _mm512_cmp_ps_mask(x, bar, _CMP_GT_OQ)
#define VASC_LOAD_FIRST(from, n) _mm512_maskz_loadu_ps((1U << (n)) - 1, from)
#define VASC_STORE_FIRST(to, x, n) _mm512_mask_storeu_ps(to, (1U << (n)) - 1, x)
#include "simd/table.h"

const vasc::simd::Kernels& vasc::simd::kernels_avx512() { return table("avx512"); }
#endif
