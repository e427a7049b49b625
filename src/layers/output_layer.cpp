#include "layers/output_layer.h"

#include "core/parallel.h"
#include "core/random.h"
#include "linalg/product.h"

namespace vasc {
namespace {

constexpr size_t kTile = 126;
constexpr size_t kMostChunks = 8;
constexpr size_t kLine = 16;  // floats in a cache line

// The cells are in random order, so the first decoded one is close to this place in a gene's list.
size_t guess_start(const Targets& targets, const simd::Entries& e) {
    return e.size * targets.first / targets.by_gene.n_rows;
}

void fetch_column(const Matrix& x, size_t column) {
    for (size_t i = 0; i < x.n_rows; i += kLine) __builtin_prefetch(x.colptr(column) + i, 0, 2);
}

// Sampled genes lie far apart, so asking for all their memory at once hides most of the wait.
void fetch_gene(const Trainable& layer, const Targets& targets, size_t gene) {
    const simd::Entries e = targets.by_gene.column(gene);
    const size_t start = guess_start(targets, e);
    for (size_t i = start - std::min(start, kLine); i < std::min(e.size, start + 3 * kLine);
         i += kLine) {
        __builtin_prefetch(e.index + i, 0, 2);
        __builtin_prefetch(e.value + i, 0, 2);
    }
    fetch_column(layer.value.weight, gene);
}

// Writes one gene's values in n cells into `out`.
void fill_target(const Targets& targets, size_t gene, size_t n, float* out) {
    const simd::Entries e = targets.by_gene.column(gene);
    const size_t first = targets.first, total = targets.by_gene.n_rows;
    size_t i = guess_start(targets, e);
    while (i > 0 && e.index[i - 1] >= first) --i;
    while (i < e.size && e.index[i] < first) ++i;
    std::fill_n(out, n, 0.0F);
    for (; i < e.size && e.index[i] < first + n; ++i) out[e.index[i] - first] = e.value[i];
    if (first + n <= total) return;
    for (i = 0; i < e.size && e.index[i] + total < first + n; ++i) {
        out[e.index[i] + total - first] = e.value[i];
    }
}

}  // namespace

OutputLayer::OutputLayer(Trainable layer, const Options& options, size_t capacity)
    : layer_(layer), options_(options), hidden_t_(capacity, layer.value.weight.n_rows) {
    const size_t width = hidden_t_.n_cols, all = layer.value.weight.n_cols;
    const size_t n_genes = options.sampled_genes > 0 ? std::min(all, options.sampled_genes) : all;
    const size_t n_chunks = std::min(kMostChunks, count_pieces(n_genes, 64));
    chunks_.assign(n_chunks, {Matrix(width, kTile), Matrix(capacity, kTile),
                              Matrix(capacity, kTile), Vector(kTile)});
    partial_.assign(n_chunks, Matrix(width, capacity));
}

void OutputLayer::load(const Matrix& hidden, Range cells) {
    const size_t width = hidden.n_rows;
    for (size_t i = 0; i < width; ++i) {
        const float* from = hidden.memptr() + i;
        float* to = hidden_t_.colptr(i);
        for (size_t j = cells.begin; j < cells.end; ++j) to[j] = from[j * width];
    }
}

double OutputLayer::train(size_t chunk, const Matrix& hidden, const Targets& targets,
                          const Minibatch& batch) {
    const size_t n = batch.genes.empty() ? layer_.value.weight.n_cols : batch.genes.size();
    const size_t end = (chunk + 1) * n / n_chunks();
    partial_[chunk].head_cols(batch.n_decoded).zeros();
    double loss = 0;
    for (size_t begin = chunk * n / n_chunks(); begin < end; begin += kTile) {
        loss += train_tile(chunk, {begin, std::min(end, begin + kTile)}, hidden, targets, batch);
    }
    return loss;
}

double OutputLayer::train_tile(size_t chunk, Range tile, const Matrix& hidden,
                               const Targets& targets, const Minibatch& batch) {
    Scratch& s = chunks_[chunk];
    const size_t n = batch.n_decoded;
    const bool sampled = !batch.genes.empty();
    const Range local{0, tile.size()};
    const auto gene_at = [&](size_t j) -> size_t {
        return sampled ? batch.genes[tile.begin + j] : tile.begin + j;
    };
    for (size_t j = 0; j < tile.size() && sampled; ++j) fetch_gene(layer_, targets, gene_at(j));
    for (size_t j = 0; j < tile.size(); ++j) {
        if (sampled) s.weight.col(j) = layer_.value.weight.col(gene_at(j));
        fill_target(targets, gene_at(j), n, s.target.colptr(j));
    }
    const auto weight = sampled ? read(s.weight, local) : read(layer_.value.weight, tile);

    simd::Product forward = product(read(hidden_t_), weight, write(s.logits));
    forward.m = n;
    run(forward);

    const simd::Gate gate{options_.zero_inflation, options_.clip_output, batch.temperature};
    const uint32_t key = make_key(options_.seed, Purpose::kGate, batch.step);
    double loss = 0;
    for (size_t j = 0; j < tile.size(); ++j) {
        const size_t gene = gene_at(j);
        if (sampled) {
            fetch_column(layer_.square.weight, gene);
            fetch_column(layer_.mean.weight, gene);
        }
        const float share =
            (sampled ? batch.gene_weight[tile.begin + j] : 1) / static_cast<float>(n);
        const simd::GateSums sums =
            simd::kernels().gate(s.logits.colptr(j), s.target.colptr(j), n, layer_.value.bias[gene],
                                 share, subkey(key, gene), gate);
        loss += sums.loss;
        s.gradient[j] = sums.gradient;
    }

    simd::Product back = product_t(weight, read(s.logits, local), write(partial_[chunk]));
    back.n = n;
    back.accumulate = true;
    simd::Product slope = product(read(hidden, {0, n}), read(s.logits, local), write(s.weight));
    if (!sampled) {
        const size_t width = hidden.n_rows,
                     end = std::min<size_t>(tile.end + kTile, layer_.value.bias.size());
        back.upcoming = layer_.square.weight.colptr(tile.begin);
        back.upcoming_size = width * tile.size();
        slope.upcoming = weight.data + back.upcoming_size;
        slope.upcoming_size = width * (end - tile.end);
    }
    run(back);
    run(slope);

    const size_t together = sampled ? 1 : tile.size();
    for (size_t j = 0; j < tile.size(); j += together) {
        const Range genes{gene_at(j), gene_at(j) + together};
        layer_.update_columns(genes, s.weight.colptr(j), batch.rule);
        layer_.update_bias(genes, &s.gradient[j], batch.rule);
    }
    return loss;
}

void OutputLayer::collect(Range cells, Matrix& gradient) const {
    add_up(partial_, cells, gradient);
}

}  // namespace vasc
