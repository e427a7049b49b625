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
    bool clip = true;  // clip the output, as published; otherwise bound the logit
    float temperature = 1;
};

constexpr float kOutputClip = 1e-7F;
constexpr float kLogitBound = 14;
// Beyond this the clip or the sigmoid's slope has already removed the gradient.
constexpr float kClippedLogitBound = 20;

struct GateSums {
    float loss, gradient;
};

// A sparse vector whose indices name columns of a dense matrix.
struct Entries {
    const uint32_t* index;
    const float* value;
    size_t size;
};

struct Kernels {
    const char* name;
    void (*multiply)(const Product& product);
    // out += the columns of `matrix` (height `rows`) that `entries` name, weighted.
    void (*gather)(Entries entries, const float* matrix, size_t rows, float* out);
    // Adds `column`, weighted, to the columns of `matrix` that `entries` name.
    void (*scatter)(Entries entries, const float* column, size_t rows, float* matrix);
    // Applies the gradient plus that of an L1 penalty. Returns the old sum of absolute weights.
    float (*update)(Weights weights, const float* gradient, float l1, const UpdateRule& rule);
    // One gene in n cells: turns `logits` (bias not yet added) into `weight` times the gradient of
    // the gated cross-entropy. Cell i draws uniform(key, i).
    GateSums (*gate)(float* logits, const float* target, size_t n, float bias, float weight,
                     uint32_t key, const Gate& gate);
    // values = log2(1 + values)
    void (*log2p1)(float* values, size_t n);
    // values[i] += spread[i] times uniform noise of unit variance, from uniform(key, i).
    void (*add_noise)(float* values, const float* spread, size_t n, uint32_t key);
    // `points` is n x dims. out[j] = 1 / (1 + sharpness |point i - point j|^2), and out[i] = 0.
    // Returns the sum.
    float (*affinities)(const float* points, size_t n, size_t dims, size_t i, float sharpness,
                        float* out);
    // force = the sum over j of affinity[j]^2 (share[i] + share[j]) (point i - point j).
    void (*repel)(const float* points, size_t n, size_t dims, size_t i, const float* affinity,
                  const float* share, float* force);
    // The first position from `from` on whose value exceeds `bar`, or n.
    size_t (*find_above)(const float* values, size_t from, size_t n, float bar);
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
