// A chain of dense layers with ReLU between them.
#pragma once

#include "layers/trainable.h"
#include "linalg/product.h"

namespace vasc {

// A stack's output is its last layer's, unrectified, or else that layer's after a ReLU, filled up
// to this many rows with the stack's leading inputs.
constexpr size_t kLinearOutput = 0;

// The output of trained layers, for cells in columns.
Matrix run_stack(const std::vector<Layer>& layers, const Matrix& input, size_t output_rows);

// Adds up the columns of `delta` and applies that to the layer's bias.
void update_bias_from(const Trainable& layer, Block<const float> delta,
                      const simd::UpdateRule& rule);

// Buffers hold one column for each cell of a minibatch. forward() and backward() work on any run
// of cells, and update() on any part of the weights, so each may be shared among threads.
class DenseStack {
  public:
    DenseStack(std::vector<Trainable> layers, size_t capacity, size_t output_rows);

    Matrix& input() { return values_.front(); }
    Matrix& output() { return values_.back(); }
    Matrix& input_gradient() { return deltas_.front(); }
    Matrix& output_gradient() { return deltas_.back(); }

    void forward(Range cells);
    void backward(Range cells, bool to_input);

    size_t n_parts() const { return parts_.size(); }
    void update(size_t part, size_t n_cells, const simd::UpdateRule& rule);

  private:
    struct Part {
        size_t layer;
        Range inputs;
        Matrix gradient;
    };

    void back_through(size_t layer, Range cells, bool to_input);
    void refresh_transpose(const Part& part);

    std::vector<Trainable> layers_;
    bool rectify_last_;
    std::vector<Matrix> values_;      // [i] enters layer i
    std::vector<Matrix> deltas_;      // the loss's gradient in values_[i], before its ReLU
    std::vector<Matrix> transposed_;  // of each weight, for the backward products
    std::vector<Part> parts_;
};

}  // namespace vasc
