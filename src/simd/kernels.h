// The vector kernels, as plain functions on floats. One table per instruction set.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace vasc::simd {

// C (m x n) = A (m x k) B (k x n). A and C are column-major; B has any strides, so it may be
// transposed. A column of C depends only on the same column of B.
struct Product {
    size_t m = 0, n = 0, k = 0;
    const float* a = nullptr;
    size_t a_stride = 0;
    const float* b = nullptr;
    size_t b_row_stride = 0, b_column_stride = 0;
    float* c = nullptr;
    size_t c_stride = 0;
    bool accumulate = false;      // add to C
    const float* bias = nullptr;  // add to every column
    bool rectify = false;         // then apply ReLU
    const float* mask = nullptr;  // then zero C where this, laid out like C, is not positive
    // Memory that is needed next, fetched into cache while the arithmetic runs.
    const float* upcoming = nullptr;
    size_t upcoming_size = 0;
};

// One step of RMSprop or Adam; Adam's bias corrections are folded into the rate.
struct UpdateRule {
    float rate = 0, mean_decay = 0, square_decay = 0, epsilon = 0;
};

// A run of weights with its optimiser state. `mean` is null for RMSprop.
struct Weights {
    float* value;
    float* mean;
    float* square;
    size_t size;
};

struct Gate {
    bool zero_inflation = true;
    float temperature = 1;
};

constexpr float kOutputClip = 1e-7F;
// Beyond this the clip or the sigmoid's slope has already removed the gradient.
constexpr float kLogitBound = 20;

// The zero-inflated negative binomial. A gene with the share s of a cell's molecules drops out with
// probability exp(-lambda y^2), where y = log2(1 + kMillion s).
struct CountLaw {
    bool zero_inflation = true;
    float lambda = 1;
    float size = 1;
    float log_gamma_size = 0, digamma_size = 0;
};

constexpr float kMillion = 1e6F;
constexpr float kLeastLogShare = -25, kMostLogShare = 2;

// One gene's part of the loss, and its gradient in the gene's bias and the law's log parameters.
struct GeneSums {
    float loss = 0, bias = 0, lambda = 0, size = 0;
};

// Weights of the sum of absolute values, and of half the sum of squares.
struct Penalty {
    float l1 = 0, l2 = 0;
};

struct Norms {
    float absolute = 0, square = 0;
};

// A sparse vector whose indices name columns of a dense matrix.
struct Entries {
    const uint32_t* index;
    const float* value;
    size_t size;
};

constexpr size_t kMostDimensions = 256;  // of a map

struct Kernels {
    const char* name;
    void (*multiply)(const Product& product);
    // out += the columns of `matrix` (height `rows`) that `entries` name, weighted.
    void (*gather)(Entries entries, const float* matrix, size_t rows, float* out);
    // Adds `column`, weighted, to the columns of `matrix` that `entries` name.
    void (*scatter)(Entries entries, const float* column, size_t rows, float* matrix);
    // Applies the gradient plus that of the penalty. Returns the sums over the old weights.
    Norms (*update)(Weights weights, const float* gradient, Penalty penalty,
                    const UpdateRule& rule);
    // One gene in n cells: turns `logits` (bias not yet added) into `weight` times the gradient of
    // the gated cross-entropy. Cell i draws uniform(key, i).
    GeneSums (*gate)(float* logits, const float* target, size_t n, float bias, float weight,
                     uint32_t key, const Gate& gate);
    // The same for the negative log-likelihood of counts, in cells of these depths. It lacks
    // the terms that no logit changes, which the next one gives for the counts above zero.
    GeneSums (*counts)(float* logits, const float* target, const float* depth, size_t n, float bias,
                       float weight, const CountLaw& law);
    GeneSums (*count_constants)(const float* counts, size_t n, const CountLaw& law);
    // Turn log shares into the shares that are expected after dropout, or into the chance of a zero
    // in a cell of this depth.
    void (*expected_shares)(float* logits, size_t n, const CountLaw& law);
    void (*zero_chances)(float* logits, size_t n, float depth, const CountLaw& law);
    // values = log2(1 + values), and its inverse.
    void (*log2p1)(float* values, size_t n);
    void (*exp2m1)(float* values, size_t n);
    // values[i] += spread[i] times uniform noise of unit variance, from uniform(key, i).
    void (*add_noise)(float* values, const float* spread, size_t n, uint32_t key);
    // out[i] = normal(key, i)
    void (*normals)(float* out, size_t n, uint32_t key);
    // Zeroes `values` where `kept` is not positive.
    void (*mask)(float* values, const float* kept, size_t n);
    // `points` and `force` are n x dims. A point's force is the sum over the others of its offset
    // from them, over (1 + d^2)^2. Returns the sum of 1 / (1 + d^2) over all ordered pairs.
    float (*repel)(const float* points, size_t n, size_t dims, float* force);
    // `places` is dims x cells. The sum over a cell's neighbours of their offset from it, times
    // their weight, over 1 + (d / reach)^2.
    void (*attract)(Entries neighbours, const float* places, size_t dims, size_t cell, float reach,
                    float* force);
    // Lists the positions whose values exceed `bar`, and returns their number.
    size_t (*find_above)(const float* values, size_t n, float bar, uint32_t* found);
    // maxima[g] = the largest of values[g], values[g + n_groups], ..., but for a ragged end.
    // `n_groups` is a multiple of 16.
    void (*fold_maxima)(const float* values, size_t n, size_t n_groups, float* maxima);
    // The squared distances from `query` to the chosen columns of `points`.
    void (*distances)(const float* query, const float* points, size_t dims, const uint32_t* chosen,
                      size_t n, float* out);
    // Turns logits into shares that sum to 1.
    void (*softmax)(float* values, size_t n);
};

// The widest table that this processor runs, unless use_target() chose another.
const Kernels& kernels();
std::vector<std::string> available_targets();
void use_target(const std::string& name);

// A hint to the processor inside a spin loop.
void relax();

// Flushes denormals to zero on this thread while it lives.
class FlushDenormals {
  public:
    FlushDenormals();
    ~FlushDenormals();
    FlushDenormals(const FlushDenormals&) = delete;
    FlushDenormals& operator=(const FlushDenormals&) = delete;

  private:
    uint64_t saved_ = 0;
};

}  // namespace vasc::simd
