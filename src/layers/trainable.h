// A layer together with its optimiser state.
#pragma once

#include "layers/network.h"
#include "simd/kernels.h"

namespace vasc {

struct Trainable {
    Layer& value;
    Layer& mean;
    Layer& square;

    // Returns the columns' sum of absolute weights before the update.
    float update_columns(Range columns, const float* gradient, const simd::UpdateRule& rule,
                         float l1 = 0) const {
        const size_t rows = value.weight.n_rows;
        const Range run{columns.begin * rows, columns.end * rows};
        return simd::kernels().update(slice(value.weight, mean.weight, square.weight, run),
                                      gradient, l1, rule);
    }

    void update_bias(Range run, const float* gradient, const simd::UpdateRule& rule) const {
        simd::kernels().update(slice(value.bias, mean.bias, square.bias, run), gradient, 0, rule);
    }

  private:
    static simd::Weights slice(Matrix& values, Matrix& means, Matrix& squares, Range run) {
        return {values.memptr() + run.begin, means.empty() ? nullptr : means.memptr() + run.begin,
                squares.memptr() + run.begin, run.size()};
    }
};

// The layers of one part of the network.
inline std::vector<Trainable> trainable(Weights& weights, std::vector<Layer> Network::*part) {
    std::vector<Trainable> layers;
    for (size_t i = 0; i < (weights.value.*part).size(); ++i) {
        layers.push_back(
            {(weights.value.*part)[i], (weights.mean.*part)[i], (weights.square.*part)[i]});
    }
    return layers;
}

}  // namespace vasc
