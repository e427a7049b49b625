// The likelihoods' kernels against their definitions, and those against finite differences.
#include "checks.h"
#include "core/random.h"
#include "layers/likelihoods.h"

namespace vasc::harness {
namespace {

constexpr float kBias = -2, kWeight = 0.7F;

// loss(i, h) is cell i's, with some argument moved by h.
template <class CellLoss>
arma::vec slopes(size_t n, const CellLoss& loss) {
    constexpr double kStep = 1e-5;
    arma::vec out(n);
    for (size_t i = 0; i < n; ++i) out[i] = (loss(i, kStep) - loss(i, -kStep)) / (2 * kStep);
    return kWeight * out;
}

// The terms may cancel, so the error is measured against their sizes.
void expect_sum(const char* name, float found, const arma::vec& terms) {
    expect_within(name, std::abs(found - arma::accu(terms)) / arma::accu(arma::abs(terms) + 1e-2),
                  1e-3);
}

template <class CellLoss>
void expect_likelihood(const simd::GeneSums& sums, const Vector& gradient, const CellLoss& loss) {
    const arma::vec wanted = slopes(gradient.n_elem, loss);
    double total = 0;
    for (size_t i = 0; i < gradient.n_elem; ++i) total += kWeight * loss(i, 0);
    expect_within("loss", std::abs(sums.loss - total) / (total + 0.1), 1e-4);
    expect_close("logits' gradient", gradient, wanted, 1e-4);
    expect_sum("bias's gradient", sums.bias, wanted);
}

double gate_loss(double a, double x, double u, const simd::Gate& gate) {
    const double y = 1 / (1 + std::exp(-a));
    const double score = std::log(-std::expm1(-y * y)) + y * y + std::log(u / (1 - u));
    const double gated = gate.zero_inflation ? y / (1 + std::exp(-score / gate.temperature)) : y;
    const double o = std::clamp(gated, 1e-7, 1 - 1e-7);
    return -x * std::log(o) - (1 - x) * std::log1p(-o);
}

void check_gate(size_t n, const simd::Gate& gate) {
    const Vector logits = 2 * Vector(n, arma::fill::randn), x(n, arma::fill::randu);
    Vector found = logits;
    const simd::GeneSums sums =
        simd::kernels().gate(found.memptr(), x.memptr(), n, kBias, kWeight, 9, gate);
    expect_likelihood(sums, found, [&](size_t i, double h) {
        return gate_loss(h + logits[i] + kBias, x[i], uniform(9, i), gate);
    });
}

struct Law {
    bool zero_inflation;
    double lambda, size;

    double dropped(double share) const {
        return zero_inflation ? std::exp(-lambda * std::pow(std::log2(1 + 1e6 * share), 2)) : 0;
    }

    double loss(double share, double depth, double x) const {
        const double mean = share * depth;
        const double drawn = std::lgamma(x + size) - std::lgamma(size) - std::lgamma(x + 1) -
                             size * std::log1p(mean / size) + x * std::log(mean / (mean + size));
        if (x > 0) return -std::log1p(-dropped(share)) - drawn;
        return -std::log(dropped(share) + (1 - dropped(share)) * std::exp(drawn));
    }

    simd::CountLaw for_kernels() const {
        return count_law(arma::log(Vector{static_cast<float>(lambda), static_cast<float>(size)}),
                         zero_inflation);
    }
};

// Both counts() and count_constants(), which the likelihood adds up.
void check_counts(size_t n, const Law& law) {
    const Vector logits = 2 * Vector(n, arma::fill::randn) - 8;
    const Vector depths = 100 + 5000 * Vector(n, arma::fill::randu);
    const Vector x = arma::floor(arma::exp(2 * Vector(n, arma::fill::randn)) * 2) / 2;
    const Vector positive = x(arma::find(x > 0));
    Vector found = logits;
    const simd::GeneSums sums =
        ZeroInflatedCounts(law.for_kernels(), depths.memptr())
            .evaluate(0, {found.memptr(), kBias, x.memptr(), n, positive.memptr(), positive.n_elem},
                      kWeight);
    const auto loss = [&](size_t i, double in_logit, double in_lambda, double in_size) {
        return Law{law.zero_inflation, law.lambda * std::exp(in_lambda),
                   law.size * std::exp(in_size)}
            .loss(std::exp(in_logit + logits[i] + kBias), depths[i], x[i]);
    };
    expect_likelihood(sums, found, [&](size_t i, double h) { return loss(i, h, 0, 0); });
    expect_sum("lambda's gradient", sums.lambda,
               slopes(n, [&](size_t i, double h) { return loss(i, 0, h, 0); }));
    expect_sum("size's gradient", sums.size,
               slopes(n, [&](size_t i, double h) { return loss(i, 0, 0, h); }));
}

void check_readouts(size_t n, const Law& law) {
    constexpr float kDepth = 3000;
    const Vector logits = 2 * Vector(n, arma::fill::randn) - 10;
    Vector left = logits, zero = logits;
    simd::kernels().expected_shares(left.memptr(), n, law.for_kernels());
    simd::kernels().zero_chances(zero.memptr(), n, kDepth, law.for_kernels());
    arma::vec wanted_left(n), wanted_zero(n);
    for (size_t i = 0; i < n; ++i) {
        const double share = std::exp(static_cast<double>(logits[i]));
        wanted_left[i] = share * (1 - law.dropped(share));
        wanted_zero[i] = std::exp(-law.loss(share, kDepth, 0));
    }
    expect_within("expected shares", arma::abs(wide(left) / wanted_left - 1).max(), 1e-4);
    expect_close("chances of zero", zero, wanted_zero, 1e-5);
}

}  // namespace

void check_likelihoods(size_t n) {
    for (const bool zero_inflation : {true, false}) {
        for (const float temperature : {1.0F, 0.5F}) check_gate(n, {zero_inflation, temperature});
        for (const Law& law : {Law{zero_inflation, 0.01, 0.2}, Law{zero_inflation, 0.5, 9}}) {
            check_counts(n, law);
            check_readouts(n, law);
        }
    }
}

}  // namespace vasc::harness
