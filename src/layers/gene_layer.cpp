#include "layers/gene_layer.h"

#include "core/parallel.h"
#include "core/random.h"
#include "layers/dense_stack.h"

namespace vasc {

GeneLayer::GeneLayer(Trainable layer, float dropout, float l1, size_t capacity)
    : layer_(layer), dropout_(dropout), l1_(l1) {
    const Matrix& weight = layer.value.weight;
    partial_.assign(std::min<size_t>(8, count_pieces(weight.n_cols, 256)),
                    Matrix(weight.n_rows, capacity));
}

template <class Task>
void GeneLayer::for_each_gene(const Sparse& by_gene, const Task& task) const {
    const float dropout = dropout_, gain = 1 / (1 - dropout);
    const size_t n = by_gene.n_cols(), n_chunks = partial_.size();
    parallel_for(n_chunks, [&](size_t chunk) {
        Indices cells(by_gene.n_rows);
        std::vector<float> values(by_gene.n_rows);
        for (size_t gene = chunk * n / n_chunks; gene < (chunk + 1) * n / n_chunks; ++gene) {
            const simd::Entries e = by_gene.column(gene);
            const uint32_t key = subkey(key_, gene);
            size_t kept = 0;
            for (size_t i = 0; i < e.size; ++i) {
                cells[kept] = e.index[i];
                values[kept] = e.value[i] * gain;
                kept += static_cast<size_t>(uniform(key, e.index[i]) >= dropout);
            }
            task(chunk, gene, simd::Entries{cells.data(), values.data(), kept});
        }
    });
}

void GeneLayer::forward(const Sparse& by_gene, uint32_t key) {
    key_ = key;
    const Matrix& weight = layer_.value.weight;
    parallel_for(partial_.size(), [&](size_t chunk) { partial_[chunk].zeros(); });
    for_each_gene(by_gene, [&](size_t chunk, size_t gene, simd::Entries kept) {
        simd::kernels().scatter(kept, weight.colptr(gene), weight.n_rows, partial_[chunk].memptr());
    });
}

void GeneLayer::collect(Range cells, Matrix& out) const {
    add_up(partial_, cells, out);
    out.cols(cells.begin, cells.end - 1).each_col() += layer_.value.bias;
}

double GeneLayer::backward(const Sparse& by_gene, const Matrix& delta,
                           const simd::UpdateRule& rule) {
    constexpr size_t kLine = 8;  // keeps the chunks' sums on separate cache lines
    arma::mat magnitude(kLine, partial_.size(), arma::fill::zeros);
    for_each_gene(by_gene, [&](size_t chunk, size_t gene, simd::Entries kept) {
        float* gradient = partial_[chunk].memptr();
        std::fill_n(gradient, delta.n_rows, 0.0F);
        simd::kernels().gather(kept, delta.memptr(), delta.n_rows, gradient);
        magnitude.at(0, chunk) +=
            layer_.update_columns({gene, gene + 1}, gradient, rule, {l1_}).absolute;
    });
    update_bias_from(layer_, read(delta, {0, by_gene.n_rows}), rule);
    return l1_ * arma::accu(magnitude);
}

}  // namespace vasc
