// Chooses the kernels at run time, and holds the other processor-specific lines.
#include <stdexcept>

#include "simd/targets.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace vasc::simd {
namespace {

// Widest first.
std::vector<const Kernels*> runnable() {
    std::vector<const Kernels*> found;
#ifdef VASC_WIDE_X86
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")) {
        found.push_back(&kernels_avx512());
    }
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        found.push_back(&kernels_avx2());
    }
#endif
    found.push_back(&kernels_128());
    return found;
}

const Kernels*& chosen() {
    static const Kernels* table = runnable().front();
    return table;
}

}  // namespace

const Kernels& kernels() { return *chosen(); }

std::vector<std::string> available_targets() {
    std::vector<std::string> names;
    for (const Kernels* table : runnable()) names.emplace_back(table->name);
    return names;
}

void use_target(const std::string& name) {
    for (const Kernels* table : runnable()) {
        if (name != table->name) continue;
        chosen() = table;
        return;
    }
    throw std::invalid_argument("This processor cannot run the " + name + " kernels.");
}

#if defined(__x86_64__)
void relax() { _mm_pause(); }
FlushDenormals::FlushDenormals() : saved_(_mm_getcsr()) { _mm_setcsr(saved_ | 0x8040U); }
FlushDenormals::~FlushDenormals() { _mm_setcsr(saved_); }
#elif defined(__aarch64__)
void relax() { asm volatile("yield"); }
FlushDenormals::FlushDenormals() {
    asm volatile("mrs %0, fpcr" : "=r"(saved_));
    asm volatile("msr fpcr, %0" : : "r"(saved_ | (1U << 24U)));
}
FlushDenormals::~FlushDenormals() { asm volatile("msr fpcr, %0" : : "r"(saved_)); }
#else
void relax() {}
FlushDenormals::FlushDenormals() = default;
FlushDenormals::~FlushDenormals() = default;
#endif

}  // namespace vasc::simd
