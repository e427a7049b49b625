#include "layers/dense_stack.h"

#include "core/parallel.h"

namespace vasc {

namespace {

// The rows of `out` beyond the layer's own take the leading rows of `carried`.
void apply_layer(const Layer& layer, Block<const float> in, Block<const float> carried,
                 Block<float> out, bool rectify) {
    simd::Product p = product(read(layer.weight), in, out);
    p.bias = layer.bias.memptr();
    p.rectify = rectify;
    run(p);
    for (size_t j = 0; j < out.n_cols && out.n_rows > p.m; ++j) {
        std::copy_n(carried.data + j * carried.n_rows, out.n_rows - p.m,
                    out.data + j * out.n_rows + p.m);
    }
}

}  // namespace

Matrix run_stack(const std::vector<Layer>& layers, const Matrix& input, size_t output_rows) {
    const size_t last = layers.size() - 1;
    Matrix out(std::max<size_t>(output_rows, layers[last].weight.n_rows), input.n_cols,
               arma::fill::none);
    parallel_ranges(input.n_cols, 96, [&](Range cells) {
        const Block<const float> first = read(input, cells);
        Matrix hidden;
        for (size_t i = 0; i < last; ++i) {
            Matrix next(layers[i + 1].weight.n_cols, cells.size(), arma::fill::none);
            apply_layer(layers[i], i == 0 ? first : read(hidden), first, write(next), true);
            hidden = std::move(next);
        }
        apply_layer(layers[last], last == 0 ? first : read(hidden), first, write(out, cells),
                    output_rows != kLinearOutput);
    });
    return out;
}

void update_bias_from(const Trainable& layer, Block<const float> delta,
                      const simd::UpdateRule& rule) {
    const float one = 1;
    Vector gradient(layer.value.bias.n_elem, arma::fill::none);
    simd::Product p = product(delta, {&one, delta.n_cols, 1}, write(gradient));
    p.m = gradient.n_elem;
    p.b_row_stride = 0;
    run(p);
    layer.update_bias({0, gradient.n_elem}, gradient.memptr(), rule);
}

DenseStack::DenseStack(std::vector<Trainable> layers, size_t capacity, size_t output_rows)
    : layers_(std::move(layers)), rectify_last_(output_rows != kLinearOutput) {
    constexpr size_t kPartWidth = 66;
    for (size_t i = 0; i < layers_.size(); ++i) {
        const Matrix& weight = layers_[i].value.weight;
        values_.emplace_back(weight.n_cols, capacity, arma::fill::zeros);
        transposed_.emplace_back(weight.t());
        for (size_t j = 0; j < count_pieces(weight.n_cols, kPartWidth); ++j) {
            const Range inputs = piece(j, kPartWidth, weight.n_cols);
            parts_.push_back({i, inputs, Matrix(weight.n_rows, inputs.size())});
        }
    }
    values_.emplace_back(std::max<size_t>(output_rows, transposed_.back().n_cols), capacity,
                         arma::fill::zeros);
    deltas_ = values_;
}

void DenseStack::forward(Range cells) {
    for (size_t i = 0; i < layers_.size(); ++i) {
        apply_layer(layers_[i].value, read(values_[i], cells), read(input(), cells),
                    write(values_[i + 1], cells), rectify_last_ || i + 1 < layers_.size());
    }
}

void DenseStack::backward(Range cells, bool to_input) {
    for (size_t j = cells.begin; j < cells.end && rectify_last_; ++j) {
        simd::kernels().mask(output_gradient().colptr(j), output().colptr(j),
                             transposed_.back().n_cols);
    }
    for (size_t i = layers_.size(); i-- > (to_input ? 0 : 1);) back_through(i, cells, to_input);
    for (size_t i = 1; i < deltas_.size() && to_input; ++i) {
        const size_t own = transposed_[i - 1].n_cols, carried = deltas_[i].n_rows - own;
        for (size_t j = cells.begin; j < cells.end && carried > 0; ++j) {
            add_scaled(deltas_[i].colptr(j) + own, 1, carried, input_gradient().colptr(j));
        }
    }
}

void DenseStack::back_through(size_t layer, Range cells, bool to_input) {
    simd::Product p = product(read(transposed_[layer]), read(deltas_[layer + 1], cells),
                              write(deltas_[layer], cells));
    if (layer == 0) return run(p);
    simd::Product carried = p;
    p.m = transposed_[layer - 1].n_cols;
    p.mask = values_[layer].colptr(cells.begin);
    run(p);
    carried.m -= p.m;
    carried.a += p.m;
    carried.c += p.m;
    if (to_input) run(carried);
}

void DenseStack::update(size_t index, size_t n_cells, const simd::UpdateRule& rule) {
    Part& part = parts_[index];
    const Block<const float> delta = read(deltas_[part.layer + 1], {0, n_cells});
    simd::Product p = product_t(delta, read(values_[part.layer]), write(part.gradient));
    p.m = part.gradient.n_rows;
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
