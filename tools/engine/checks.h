#pragma once

#include <cstdio>

inline int passed = 0, failed = 0;

// Counts a check that `error` is at most `bound`. NaN fails.
inline void expect_within(const char* name, double error, double bound) {
    const bool ok = error <= bound;
    ++(ok ? passed : failed);
    if (!ok) std::printf("FAILED %s: %g is above %g\n", name, error, bound);
}

void check_kernels();
