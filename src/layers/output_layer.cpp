#include "layers/output_layer.h"

#include "core/parallel.h"
#include "linalg/product.h"

namespace vasc {
namespace {

constexpr size_t kTile = 126;
constexpr size_t kMostChunks = 8;
constexpr size_t kAhead = 4;  // genes whose targets are on their way into cache
constexpr size_t kLine = 16;  // floats in a cache line

// The cells are in random order, so this one is close to this place in a gene's list.
size_t guess_place(const Targets& targets, const simd::Entries& e, size_t cell) {
    return std::min(e.size, e.size * cell / targets.by_gene.n_rows);
}

// The place of the first entry from this cell on.
size_t find_place(const Targets& targets, const simd::Entries& e, size_t cell) {
    size_t i = guess_place(targets, e, cell);
    while (i > 0 && e.index[i - 1] >= cell) --i;
    while (i < e.size && e.index[i] < cell) ++i;
    return i;
}

void fetch_column(const Matrix& x, size_t column) {
    for (size_t i = 0; i < x.n_rows; i += kLine) __builtin_prefetch(x.colptr(column) + i, 0, 2);
}

// Sampled genes lie far apart, so asking for their memory early hides most of the wait.
void fetch_targets(const Targets& targets, size_t gene) {
    const simd::Entries e = targets.by_gene.column(gene);
    const size_t start = guess_place(targets, e, targets.first);
    const size_t end = guess_place(targets, e, targets.first + targets.n_cells);
    for (size_t i = start - std::min(start, kLine); i < std::min(e.size, end + kLine); i += kLine) {
        __builtin_prefetch(e.index + i, 0, 2);
        __builtin_prefetch(e.value + i, 0, 2);
    }
}

}  // namespace

GeneOutput gene_output(const Targets& targets, size_t gene, float* logits, float bias,
                       float* space) {
    const simd::Entries e = targets.by_gene.column(gene);
    const size_t first = targets.first, n = targets.n_cells, total = targets.by_gene.n_rows;
    size_t n_positive = 0;
    std::fill_n(space, n, 0.0F);
    // The cells of a run go to the slots from `slot` on.
    const auto take = [&](Range cells, size_t slot) {
        const size_t begin = find_place(targets, e, cells.begin);
        const size_t size = find_place(targets, e, cells.end) - begin;
        const uint32_t* index = e.index + begin;
        const float* value = e.value + begin;
#pragma GCC unroll 4
        for (size_t i = 0; i < size; ++i) space[index[i] + slot - cells.begin] = value[i];
        std::copy_n(value, size, space + n + n_positive);
        n_positive += size;
    };
    take({first, std::min(total, first + n)}, 0);
    if (first + n > total) take({0, first + n - total}, total - first);
    return {logits, bias, space, n, space + n, n_positive};
}

OutputLayer::OutputLayer(Trainable layer, size_t n_genes, size_t capacity)
    : layer_(layer), hidden_t_(capacity, layer.value.weight.n_rows) {
    const size_t width = hidden_t_.n_cols;
    const size_t n_chunks = std::min(kMostChunks, count_pieces(n_genes, 64));
    chunks_.assign(n_chunks, {Matrix(width, kTile), Matrix(capacity, kTile), Vector(2 * capacity),
                              Vector(kTile)});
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

OutputSums OutputLayer::train(const Matrix& hidden, const OutputStep& step) {
    const size_t n =
        step.sample.genes.empty() ? layer_.value.weight.n_cols : step.sample.genes.size();
    const size_t n_chunks = chunks_.size();
    std::vector<OutputSums> sums(n_chunks);
    parallel_for(n_chunks, [&](size_t chunk) {
        const size_t end = (chunk + 1) * n / n_chunks;
        partial_[chunk].head_cols(step.targets.n_cells).zeros();
        for (size_t begin = chunk * n / n_chunks; begin < end; begin += kTile) {
            sums[chunk] += train_tile(chunk, {begin, std::min(end, begin + kTile)}, hidden, step);
        }
    });
    OutputSums total;
    for (const OutputSums& part : sums) total += part;
    return total;
}

OutputSums OutputLayer::train_tile(size_t chunk, Range tile, const Matrix& hidden,
                                   const OutputStep& step) {
    Scratch& s = chunks_[chunk];
    const size_t n = step.targets.n_cells;
    const bool sampled = !step.sample.genes.empty();
    const Range local{0, tile.size()};
    const auto gene_at = [&](size_t j) -> size_t {
        return sampled ? step.sample.genes[tile.begin + j] : tile.begin + j;
    };
    const auto weight_at = [&](size_t j) {
        return sampled ? step.sample.weights[tile.begin + j] : 1;
    };
    for (size_t j = 0; j < tile.size() && sampled; ++j) {
        fetch_column(layer_.value.weight, gene_at(j));
    }
    for (size_t j = 0; j < tile.size() && sampled; ++j) {
        std::copy_n(layer_.value.weight.colptr(gene_at(j)), hidden.n_rows, s.weight.colptr(j));
    }
    const auto weight = sampled ? read(s.weight, local) : read(layer_.value.weight, tile);

    for (size_t j = 0; j < std::min(kAhead, tile.size()) && sampled; ++j) {
        fetch_targets(step.targets, gene_at(j));
    }
    simd::Product forward = product(read(hidden_t_), weight, write(s.logits));
    forward.m = n;
    run(forward);

    OutputSums sums;
    for (size_t j = 0; j < tile.size(); ++j) {
        const size_t gene = gene_at(j);
        if (sampled) fetch_column(layer_.square.weight, gene);
        if (sampled && j + kAhead < tile.size()) fetch_targets(step.targets, gene_at(j + kAhead));
        const simd::GeneSums own =
            step.likelihood.evaluate(gene,
                                     gene_output(step.targets, gene, s.logits.colptr(j),
                                                 layer_.value.bias[gene], s.targets.memptr()),
                                     weight_at(j) / static_cast<float>(n));
        sums += {own.loss, 0, own.lambda, own.size};
        s.gradient[j] = own.bias;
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
        const float l2 = step.l2 * weight_at(j);
        sums.penalty +=
            l2 / 2 * layer_.update_columns(genes, s.weight.colptr(j), step.rule, {0, l2}).square;
        layer_.update_bias(genes, &s.gradient[j], step.rule);
    }
    return sums;
}

void OutputLayer::collect(Range cells, Matrix& gradient) const {
    add_up(partial_, cells, gradient);
}

}  // namespace vasc
