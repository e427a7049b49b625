// How entries are shared among threads. Every sum has a fixed order and none uses atomics, so a
// seed repeats exactly. All kernels run in blocks of kThreads.
#pragma once

#include "recipes/paper/cuda/entries.h"

namespace vasc::cuda {

constexpr unsigned kWarp = 32, kThreads = 512, kWarps = kThreads / kWarp;

// Every thread of the block must call this, once. Thread 0 writes the sum to sums[block].
__device__ inline void sum_block(double term, double* sums) {
    __shared__ double terms[kThreads];
    terms[threadIdx.x] = term;
    for (unsigned half = kThreads / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) terms[threadIdx.x] += terms[threadIdx.x + half];
    }
    if (threadIdx.x == 0) sums[blockIdx.x] = terms[0];
}

__device__ inline size_t thread_number() { return size_t{blockIdx.x} * kThreads + threadIdx.x; }

struct Cells {
    size_t* start;
    uint32_t* gene;
    float* value;
};

// One block for each cell of the minibatch: writes its values into the zeroed `target`, and those
// that survive dropout into the zeroed `input`.
static __global__ void expand(Cells cells, const uint32_t* chosen, float dropout, Noise noise,
                              Panel target, Panel input) {
    const size_t slot = blockIdx.x, cell = chosen[slot];
    const float gain = 1 / (1 - dropout);
    for (size_t i = cells.start[cell] + threadIdx.x; i < cells.start[cell + 1]; i += kThreads) {
        const uint32_t gene = cells.gene[i];
        const float value = cells.value[i];
        target.at(gene, slot) = value;
        if (uniform(noise.key(Purpose::kDropout, gene), slot) < dropout) continue;
        input.at(gene, slot) = value * gain;
    }
}

// One thread for each entry.
template <class Entry>
__global__ void forward(Entry entry, size_t rows, size_t n) {
    const size_t i = thread_number();
    if (i < rows * n) entry(i % rows, i / rows);
}

// One block for each kWarp rows, whose warps take the cells in turn. A row's gradients sum to its
// bias's, and the block's loss goes to `losses` unless that is null.
template <class Entry>
__global__ void __launch_bounds__(kThreads)
    backward(Entry entry, size_t rows, size_t n, float* bias_gradient, double* losses) {
    __shared__ float gradients[kWarps][kWarp];
    const unsigned lane = threadIdx.x % kWarp, warp = threadIdx.x / kWarp;
    const size_t row = size_t{blockIdx.x} * kWarp + lane;
    Terms sum{0, 0};
    for (size_t slot = warp; slot < n && row < rows; slot += kWarps) {
        const Terms terms = entry(row, slot);
        sum.gradient += terms.gradient;
        sum.loss += terms.loss;
    }
    gradients[warp][lane] = sum.gradient;
    __syncthreads();
    if (warp == 0 && row < rows) {
        for (unsigned i = 1; i < kWarps; ++i) sum.gradient += gradients[i][lane];
        bias_gradient[row] = sum.gradient;
    }
    if (losses) sum_block(sum.loss, losses);
}

// The optimiser is bound by memory, so it moves 16 bytes at a time.
struct alignas(16) Quad {
    float at[4];
};

// Updates all weights in one pass. The first `penalised` carry the L1 penalty, which goes to
// `losses` as it was before the update. Both counts are multiples of 4.
static __global__ void __launch_bounds__(kThreads)
    update(simd::Weights w, const float* gradient, size_t penalised, float l1,
           const StepValues* values, double* losses) {
    const simd::UpdateRule rule = values->rule;
    const auto quads = [](float* x) { return reinterpret_cast<Quad*>(x); };
    double penalty = 0;
    for (size_t i = thread_number(); i < w.size / 4; i += size_t{gridDim.x} * kThreads) {
        const Quad slope = reinterpret_cast<const Quad*>(gradient)[i];
        Quad value = quads(w.value)[i], square = quads(w.square)[i], mean{};
        if (w.mean) mean = quads(w.mean)[i];
        const float pull = i < penalised / 4 ? l1 : 0;
        float size = 0;
        for (int k = 0; k < 4; ++k) {
            const float v = value.at[k];
            float g = slope.at[k] + (v > 0 ? pull : (v < 0 ? -pull : 0));
            square.at[k] = rule.square_decay * square.at[k] + (1 - rule.square_decay) * g * g;
            if (w.mean) g = mean.at[k] = rule.mean_decay * mean.at[k] + (1 - rule.mean_decay) * g;
            value.at[k] = v - rule.rate * g / (sqrtf(square.at[k]) + rule.epsilon);
            size += fabsf(v);
        }
        quads(w.value)[i] = value;
        quads(w.square)[i] = square;
        if (w.mean) quads(w.mean)[i] = mean;
        penalty += pull * size;
    }
    sum_block(penalty, losses);
}

}  // namespace vasc::cuda
