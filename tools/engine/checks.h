// The engine's own checks, which run without R.
#pragma once

#include <cstdio>

#include "core/matrix.h"

namespace vasc::harness {

inline int passed = 0, failed = 0;

// Counts a check that `error` is at most `bound`. NaN fails.
inline void expect_within(const char* name, double error, double bound) {
    const bool ok = error <= bound;
    ++(ok ? passed : failed);
    if (!ok) std::printf("FAILED %s: %g is above %g\n", name, error, bound);
}

inline arma::mat wide(const Matrix& x) { return arma::conv_to<arma::mat>::from(x); }

// Bounds the relative error, in the Euclidean norm.
inline void expect_close(const char* name, const Matrix& found, const arma::mat& wanted,
                         double bound) {
    const auto length = [](const arma::mat& x) { return std::sqrt(arma::accu(x % x)); };
    expect_within(name, length(wide(found) - wanted) / (1e-9 + length(wanted)), bound);
}

// The first three hold the chosen instruction set to definitions in double precision, at size n.
void check_kernels(size_t n);
void check_likelihoods(size_t n);
void check_algebra(size_t n);
void check_fits();

}  // namespace vasc::harness
