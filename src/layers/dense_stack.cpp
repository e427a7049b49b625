#include "layers/dense_stack.h"

#include "core/parallel.h"

namespace vasc {

void apply_layer(const Layer& layer, Block<const float> in, Block<float> out, bool rectify) {
    simd::Product p = product(read(layer.weight), in, out);
    p.bias = layer.bias.memptr();
    p.rectify = rectify;
    run(p);
}

void update_bias_from(const Trainable& layer, Block<const float> delta,
                      const simd::UpdateRule& rule) {
    const float one = 1;
    Vector gradient(delta.n_rows, arma::fill::none);
    simd::Product p = product(delta, {&one, delta.n_cols, 1}, write(gradient));
    p.b_row_stride = 0;
    run(p);
    layer.update_bias({0, gradient.n_elem}, gradient.memptr(), rule);
}

DenseStack::DenseStack(std::vector<Trainable> layers, size_t capacity, bool rectify_last)
    : layers_(std::move(layers)), rectify_last_(rectify_last) {
    constexpr size_t kPartWidth = 66;
    values_.emplace_back(layers_.front().value.weight.n_cols, capacity, arma::fill::zeros);
    for (size_t i = 0; i < layers_.size(); ++i) {
        const Matrix& weight = layers_[i].value.weight;
        values_.emplace_back(weight.n_rows, capacity, arma::fill::zeros);
        transposed_.emplace_back(weight.t());
        for (size_t j = 0; j < count_pieces(weight.n_cols, kPartWidth); ++j) {
            const Range inputs = piece(j, kPartWidth, weight.n_cols);
            parts_.push_back({i, inputs, Matrix(weight.n_rows, inputs.size())});
        }
    }
    deltas_ = values_;
}

void DenseStack::forward(Range cells) {
    for (size_t i = 0; i < layers_.size(); ++i) {
        apply_layer(layers_[i].value, read(values_[i], cells), write(values_[i + 1], cells),
                    rectify_last_ || i + 1 < layers_.size());
    }
}

void DenseStack::backward(Range cells, bool to_input) {
    if (rectify_last_) {
        const float* value = output().colptr(cells.begin);
        float* delta = output_gradient().colptr(cells.begin);
        const size_t n = cells.size() * output().n_rows;
        for (size_t i = 0; i < n; ++i) delta[i] *= static_cast<float>(value[i] > 0);
    }
    for (size_t i = layers_.size(); i-- > (to_input ? 0 : 1);) {
        simd::Product p =
            product(read(transposed_[i]), read(deltas_[i + 1], cells), write(deltas_[i], cells));
        if (i > 0) p.mask = values_[i].colptr(cells.begin);
        run(p);
    }
}

void DenseStack::update(size_t index, size_t n_cells, const simd::UpdateRule& rule) {
    Part& part = parts_[index];
    const Block<const float> delta = read(deltas_[part.layer + 1], {0, n_cells});
    simd::Product p = product_t(delta, read(values_[part.layer]), write(part.gradient));
    p.b += part.inputs.begin;
    p.n = part.inputs.size();
    run(p);
    layers_[part.layer].update_columns(part.inputs, part.gradient.memptr(), rule);
    if (part.inputs.begin == 0) update_bias_from(layers_[part.layer], delta, rule);
    refresh_transpose(part);
}

void DenseStack::refresh_transpose(const Part& part) {
    const Matrix& weight = layers_[part.layer].value.weight;
    const size_t rows = weight.n_rows;
    for (size_t i = 0; i < rows; ++i) {
        const float* from = weight.memptr() + i;
        float* to = transposed_[part.layer].colptr(i);
        for (size_t j = part.inputs.begin; j < part.inputs.end; ++j) to[j] = from[j * rows];
    }
}

}  // namespace vasc
