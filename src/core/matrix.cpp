#include "core/matrix.h"

#include <cstdlib>

#if defined(_WIN32)
#include <malloc.h>
#elif defined(__linux__)
#include <sys/mman.h>
#endif

namespace vasc {

#ifdef _WIN32
void* allocate(size_t bytes) { return _aligned_malloc(bytes, 64); }
void release(void* memory) { _aligned_free(memory); }
#else
void* allocate(size_t bytes) {
    constexpr size_t kHugePage = size_t{2} << 20U;
    const bool large = bytes >= 2 * kHugePage;
    void* memory = nullptr;
    if (posix_memalign(&memory, large ? kHugePage : 64, bytes) != 0) return nullptr;
#ifdef MADV_HUGEPAGE
    if (large) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    return memory;
}
void release(void* memory) { std::free(memory); }
#endif

}  // namespace vasc
