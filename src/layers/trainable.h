// A layer together with its optimiser state.
#pragma once

#include "layers/network.h"
#include "simd/kernels.h"

namespace vasc {

inline simd::Weights slice(Matrix& values, Matrix& means, Matrix& squares, Range run) {
    return {values.memptr() + run.begin, means.empty() ? nullptr : means.memptr() + run.begin,
            squares.memptr() + run.begin, run.size()};
}

struct Trainable {
    Layer& value;
    Layer& mean;
    Layer& square;

    simd::Norms update_columns(Range columns, const float* gradient, const simd::UpdateRule& rule,
                               simd::Penalty penalty = {}) const {
        const size_t rows = value.weight.n_rows;
        const Range run{columns.begin * rows, columns.end * rows};
        return simd::kernels().update(slice(value.weight, mean.weight, square.weight, run),
                                      gradient, penalty, rule);
    }

    void update_bias(Range run, const float* gradient, const simd::UpdateRule& rule) const {
        simd::kernels().update(slice(value.bias, mean.bias, square.bias, run), gradient, {}, rule);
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

inline Trainable trainable_output(Weights& weights) {
    return {weights.value.output, weights.mean.output, weights.square.output};
}

}  // namespace vasc
