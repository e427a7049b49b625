#include "simd/targets.h"

#ifdef VASC_WIDE_X86
#include <immintrin.h>

#define VASC_TARGET __attribute__((target("avx2,fma")))
#define VASC_LANES 8
#define VASC_PANEL_VECTORS 2
#define VASC_SQRT(x) _mm256_sqrt_ps(x)
#define VASC_ABOVE_BITS(x, bar) _mm256_movemask_ps(_mm256_cmp_ps(x, bar, _CMP_GT_OQ))
#define VASC_FIRST(n) ((__m256i)(lanes() < static_cast<int32_t>(n)))
#define VASC_LOAD_FIRST(from, n) _mm256_maskload_ps(from, VASC_FIRST(n))
#define VASC_STORE_FIRST(to, x, n) _mm256_maskstore_ps(to, VASC_FIRST(n), x)
#include "simd/table.h"

const vasc::simd::Kernels& vasc::simd::kernels_avx2() { return table("avx2"); }
#endif
