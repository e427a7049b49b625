// What each layer does to one entry of a features x cells matrix. The maths is that of src/layers.
#pragma once

#include "core/random.h"
#include "recipes/paper/cuda/engine.h"
#include "recipes/paper/cuda/gpu.h"

namespace vasc::cuda {

// One entry's gradient, and its share of the loss.
struct Terms {
    float gradient, loss;
};

// Unlike fminf() and fmaxf(), this passes NaN on, so that a diverged fit is seen.
__device__ inline float clamp(float x, float low, float high) {
    return x < low ? low : (x > high ? high : x);
}

struct Noise {
    uint32_t seed;
    const StepValues* values;
    __device__ uint32_t key(Purpose purpose, size_t position) const {
        return subkey(make_key(seed, purpose, values->step), position);
    }
};

struct Activate {
    Panel out;
    const float* bias;
    bool rectify;
    __device__ void operator()(size_t row, size_t slot) const {
        const float a = out.at(row, slot) + bias[row];
        out.at(row, slot) = rectify && a < 0 ? 0 : a;
    }
};

struct ActivateBack {
    Panel out, delta;
    bool rectify;
    __device__ Terms operator()(size_t row, size_t slot) const {
        if (rectify && !(out.at(row, slot) > 0)) delta.at(row, slot) = 0;
        return {delta.at(row, slot), 0};
    }
};

// From the encoder's head, which holds means and then any variances, to the decoder's input.
struct Sample {
    Panel head, point;
    Noise noise;
    __device__ float log_variance(size_t axis, size_t slot) const {
        if (head.rows == point.rows) return 1;
        const float a = head.at(point.rows + axis, slot);
        return fmaxf(a, 0) + log1pf(expf(-fabsf(a)));
    }
    __device__ float offset(size_t axis, size_t slot) const {
        return expf(log_variance(axis, slot) / 2) * normal(noise.key(Purpose::kLatent, slot), axis);
    }
    __device__ void operator()(size_t axis, size_t slot) const {
        point.at(axis, slot) = head.at(axis, slot) + offset(axis, slot);
    }
};

// The head's gradient, with the KL term's. `weight` is that term's, per cell.
struct SampleBack {
    Sample sample;
    Panel point_delta, delta;
    float weight;
    __device__ Terms operator()(size_t row, size_t slot) const {
        const size_t axis = row % sample.point.rows;
        const float a = sample.head.at(row, slot), v = sample.log_variance(axis, slot);
        const float in_z = point_delta.at(axis, slot);
        if (row == axis) {
            delta.at(row, slot) = in_z + weight * a;
            return {delta.at(row, slot), weight * (a * a + expm1f(v) - v) / 2};
        }
        const float in_v = (in_z * sample.offset(axis, slot) + weight * expm1f(v)) / 2;
        delta.at(row, slot) = in_v / (1 + expf(-a));
        return {delta.at(row, slot), 0};
    }
};

// Turns logits (bias not yet added) into `weight` times the gradient of the gated cross-entropy.
// simd/loss_kernels.h explains the form.
struct GatedLoss {
    Panel logits, target;
    const float* bias;
    bool zero_inflation;
    float weight;
    Noise noise;
    __device__ Terms operator()(size_t gene, size_t slot) const {
        constexpr float kLow = simd::kOutputClip, kHigh = 1 - kLow;
        const float x = target.at(gene, slot), raw = logits.at(gene, slot) + bias[gene];
        const float a = clamp(raw, -simd::kLogitBound, simd::kLogitBound), against = expf(-a);
        const float y = 1 / (1 + against), not_y = against * y;
        float o = y, not_o = not_y, slope = not_y;
        if (zero_inflation) {
            const float cold = 1 / noise.values->temperature, r = expm1f(y * y);
            const float u = uniform(noise.key(Purpose::kGate, gene), slot);
            float kept = r * u, dropped = 1 - u;
            if (cold != 1) {
                kept = expf(clamp(logf(kept / dropped) * cold, -60, 60));
                dropped = 1;
            }
            const float share = 1 / (kept + dropped), not_s = dropped * share;
            o = y * kept * share;
            not_o = not_y + y * not_s;
            slope *= 1 + not_s * (2 * cold) * (1 + r) * (y * y / r);
        }
        const bool flat = a != raw || o < kLow || not_o < kLow;
        const float gradient = flat ? 0 : (o - x) / not_o * slope * weight;
        logits.at(gene, slot) = gradient;
        o = clamp(o, kLow, kHigh);
        not_o = clamp(not_o, kLow, kHigh);
        return {gradient, -weight * ((x > 0 ? x * logf(o) : 0) + (1 - x) * logf(not_o))};
    }
};

}  // namespace vasc::cuda
