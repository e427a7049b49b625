#include "core/matrix.h"

#include <cstdlib>
#include <memory>

#include "core/parallel.h"

#if defined(_WIN32)
#include <malloc.h>
#elif defined(__linux__)
#include <sys/mman.h>
#endif

namespace vasc {

namespace {
constexpr size_t kHugePage = size_t{2} << 20U;
}

void ask_for_huge_pages([[maybe_unused]] void* memory, size_t bytes) {
    if (bytes < 2 * kHugePage) return;
#ifdef MADV_HUGEPAGE
    if (std::align(kHugePage, kHugePage, memory, bytes)) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
}

#ifdef _WIN32
void* allocate(size_t bytes) { return _aligned_malloc(bytes, 64); }
void release(void* memory) { _aligned_free(memory); }
#else
void* allocate(size_t bytes) {
    const bool large = bytes >= 2 * kHugePage;
    void* memory = nullptr;
    if (posix_memalign(&memory, large ? kHugePage : 64, bytes) != 0) return nullptr;
    ask_for_huge_pages(memory, bytes);
    return memory;
}
void release(void* memory) { std::free(memory); }
#endif

Matrix zeros(size_t n_rows, size_t n_cols) {
    Matrix out(n_rows, n_cols, arma::fill::none);
    parallel_ranges(out.n_elem, size_t{1} << 19U,
                    [&](Range r) { std::fill_n(out.memptr() + r.begin, r.size(), 0.0F); });
    return out;
}

Matrix columns_of(const Matrix& x, const Indices& columns) {
    Matrix out(x.n_rows, columns.size(), arma::fill::none);
    for (size_t j = 0; j < columns.size() && x.n_rows > 0; ++j) {
        std::copy_n(x.colptr(columns[j]), x.n_rows, out.colptr(j));
    }
    return out;
}

}  // namespace vasc
