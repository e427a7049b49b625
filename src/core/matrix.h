// Armadillo, with or without R. Activations are features x cells throughout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/saved.h"

namespace vasc {
// Memory aligned to cache lines, and large arrays to huge pages.
void* allocate(size_t bytes);
void release(void* memory);
// For large memory from elsewhere that is about to be filled: huge pages take far fewer faults.
void ask_for_huge_pages(void* memory, size_t bytes);
}  // namespace vasc

// R's BLAS has no float routines, and a threaded one would ignore the user's thread count.
#define ARMA_DONT_USE_BLAS
#define ARMA_DONT_USE_LAPACK
#define ARMA_DONT_USE_WRAPPER
#define ARMA_DONT_USE_OPENMP
#define ARMA_ALIEN_MEM_ALLOC_FUNCTION vasc::allocate
#define ARMA_ALIEN_MEM_FREE_FUNCTION vasc::release
#ifdef VASC_WITHOUT_R
#include <armadillo>
#else
#define RCPP_NO_MODULES
#include <RcppArmadillo.h>
#endif

namespace vasc {

using Matrix = arma::fmat;
using Vector = arma::fvec;
using Indices = std::vector<uint32_t>;
using IndexMatrix = arma::Mat<uint32_t>;

// The half-open run [begin, end).
struct Range {
    size_t begin = 0, end = 0;
    size_t size() const { return end - begin; }
};

// Filled on all threads, since the first touch of new memory is slow.
Matrix zeros(size_t n_rows, size_t n_cols);

Matrix columns_of(const Matrix& x, const Indices& columns);

// Armadillo's own transpose forms a null reference when there are no columns.
template <class Value>
arma::Col<Value> row_of(const arma::Mat<Value>& x, size_t row) {
    arma::Col<Value> out(x.n_cols, arma::fill::none);
    for (size_t j = 0; j < x.n_cols; ++j) out[j] = x.at(row, j);
    return out;
}

template <class Value>
std::vector<Value> elements_of(const std::vector<Value>& x, const Indices& places) {
    std::vector<Value> out(places.size());
    for (size_t i = 0; i < places.size(); ++i) out[i] = x[places[i]];
    return out;
}

}  // namespace vasc
