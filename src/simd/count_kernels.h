// The zero-inflated negative binomial.
#pragma once

#include "simd/vector.h"

namespace vasc::simd {

VASC_INLINE Floats log_value(Floats share) { return log1p(share * kMillion) * (1 / kLn2); }

// The zero-inflation layer: a value is dropped with probability exp(-exponent).
struct Dropout {
    Floats dropped, kept, exponent;
};

VASC_INLINE Dropout dropout_at(Floats y, const CountLaw& law) {
    if (!law.zero_inflation) return {Floats{}, all(1), Floats{}};
    const Floats exponent = law.lambda * y * y, dropped = decay(exponent);
    return {dropped, exponent < 0.1F ? exponent * expm1_over_x<4>(-exponent) : 1 - dropped,
            exponent};
}

// The terms that depend on the counts and the size alone: log gamma(x + 1) + log gamma(size) -
// log gamma(x + size). Stirling's series is taken two steps further on, where it is exact to 1e-5.
VASC_KERNEL GeneSums count_constants(const float* counts, size_t n, const CountLaw& shared) {
    const CountLaw law = shared;
    Floats loss{}, in_size{};
    for (size_t i = 0; i < n; i += kLanes) {
        const Floats x = load(counts + i, n - i), z = x + law.size, u = z + 2, v = x + 3;
        const Floats log_u = log(u), steps = z * (z + 1), over_u = 1 / u, over_v = 1 / v;
        const Floats u2 = over_u * over_u, v2 = over_v * over_v;
        const Floats series =
            over_u * (1.0F / 12 - u2 * (1.0F / 360)) - over_v * (1.0F / 12 - v2 * (1.0F / 360));
        const Floats log_ratio = (v - 0.5F) * log(u * over_v) + (law.size - 1) * (log_u - 1) +
                                 series - log(steps / ((x + 1) * (x + 2)));
        const Floats digamma =
            log_u - 0.5F * over_u - u2 * (1.0F / 12 - u2 * (1.0F / 120)) - (2 * z + 1) / steps;
        loss += keep_first(law.log_gamma_size - log_ratio, n - i);
        in_size += keep_first(law.digamma_size - digamma, n - i);
    }
    return {sum(loss), 0, 0, law.size * sum(in_size)};
}

// The work is cut into short loops, since the processor cannot overlap the turns of one long one.
VASC_KERNEL GeneSums counts(float* logits, const float* target, const float* depth, size_t n,
                            float bias, float weight, const CountLaw& shared) {
    constexpr size_t kRun = 128;
    const CountLaw law = shared;
    const float r = law.size, over_r = 1 / r;
    Floats loss{}, in_bias{}, in_lambda{}, in_size{};
    float shares[kRun], values[kRun], spreads[kRun], chances[kRun];
    for (size_t run = 0; n > 0; n -= run, logits += run, target += run, depth += run) {
        run = n < kRun ? n : kRun;
        for (size_t i = 0; i < run; i += kLanes) {
            const Floats a = load(logits + i, n - i) + bias;
            store(shares + i, exp(clamp(a, kLeastLogShare, kMostLogShare)));
            loss += 0 * a;  // zero unless the logit is NaN, which exp() would hide
        }
        for (size_t i = 0; i < run; i += kLanes) {
            const Floats share = load(shares + i);
            store(values + i, log_value(share));
            store(spreads + i, log1p(share * load(depth + i, n - i) * over_r));
        }
        for (size_t i = 0; i < run; i += kLanes) {
            const size_t left = n - i;
            const Floats x = load(target + i, left), a = load(logits + i, left) + bias;
            const Floats share = load(shares + i), y = load(values + i), spread = load(spreads + i);
            const Dropout gate = dropout_at(y, law);
            // The mean is r times these odds.
            const Floats odds = share * load(depth + i, left) * over_r, undrawn = decay(r * spread);
            const Floats surplus = (r * odds - x) / (1 + odds);
            const Ints seen = x > 0;
            const Floats chance = seen ? gate.kept : gate.dropped + gate.kept * undrawn;
            const Floats over_chance = 1 / chance;
            const Floats passed = seen ? all(1) : gate.kept * undrawn * over_chance;
            const Floats in_exponent = gate.dropped * over_chance * (seen ? all(-1) : 1 - undrawn);
            const Floats exponent_slope =
                (2 / kLn2 * law.lambda) * y * share / (1 / kMillion + share);
            Floats gradient = (passed * surplus + in_exponent * exponent_slope) * weight;
            gradient = a < kLeastLogShare ? Floats{} : gradient;
            store(logits + i, gradient, left);
            store(chances + i, chance);
            store(shares + i, seen ? odds / (1 + odds) : all(1));
            loss += keep_first(seen ? r * spread : Floats{}, left);
            in_bias += keep_first(gradient, left);
            in_lambda += keep_first(in_exponent * gate.exponent, left);
            in_size += keep_first(passed * (r * spread - surplus), left);
        }
        for (size_t i = 0; i < run; i += kLanes) {
            const Floats x = load(target + i, n - i);
            loss -= keep_first(log(load(chances + i)) + x * log(load(shares + i)), n - i);
        }
    }
    return {sum(loss) * weight, sum(in_bias), sum(in_lambda) * weight, sum(in_size) * weight};
}

// Nothing makes a cell's shares sum to 1, and the decoder overshoots for a gene that fills its
// cell, such as a hormone. So above a half a share bends, with no break in its slope, to stay
// below 1.
VASC_INLINE Floats share_at(const float* logits, size_t left) {
    const Floats share = exp(clamp(load(logits, left), kLeastLogShare, kMostLogShare));
    return share > 0.5F ? 1 - 0.25F / share : share;
}

VASC_KERNEL void expected_shares(float* logits, size_t n, const CountLaw& law) {
    for (size_t i = 0; i < n; i += kLanes) {
        const Floats share = share_at(logits + i, n - i);
        store(logits + i, share * dropout_at(log_value(share), law).kept, n - i);
    }
}

VASC_KERNEL void zero_chances(float* logits, size_t n, float depth, const CountLaw& law) {
    for (size_t i = 0; i < n; i += kLanes) {
        const Floats share = share_at(logits + i, n - i);
        const Dropout gate = dropout_at(log_value(share), law);
        const Floats undrawn = decay(law.size * log1p(share * (depth / law.size)));
        store(logits + i, clamp(gate.dropped + gate.kept * undrawn, 0, 1), n - i);
    }
}

}  // namespace vasc::simd
