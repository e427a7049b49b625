#include "layers/gate_link.h"

#include <algorithm>

namespace vasc {
namespace {

constexpr float kPerUnit = 32;
constexpr float kBound = 14;

// The loss's slope is w (o - x), so its mean is zero at x = E[w o] / E[w]. The mean is over the
// gate's logistic noise t, by the trapezium rule.
double best_target(double y, double temperature) {
    constexpr int kFirst = -16, kLast = 80;  // in halves
    const double r = std::expm1(y * y), gain = 2 * y * y * (1 + r) / (temperature * r);
    const double odds_step = std::exp(0.5 / temperature), noise_step = std::exp(0.5);
    double noise = std::exp(kFirst / 2.0), odds = std::pow(r * noise, 1 / temperature);
    double weighted = 0, weights = 0;
    for (int t = kFirst; t <= kLast; ++t, odds *= odds_step, noise *= noise_step) {
        const double not_s = 1 / (1 + odds), o = y * odds * not_s;
        const double w = noise * (1 + not_s * gain) / ((1 + noise) * (1 + noise) * (1 - o));
        weighted += w * o;
        weights += w;
    }
    return weighted / weights;
}

}  // namespace

GateLink::GateLink(bool zero_inflation, float temperature)
    : values_(static_cast<size_t>(2 * kBound * kPerUnit) + 1) {
    for (size_t i = 0; i < values_.size(); ++i) {
        const double y = 1 / (1 + std::exp(kBound - static_cast<double>(i) / kPerUnit));
        values_[i] = static_cast<float>(zero_inflation ? best_target(y, temperature) : y);
    }
}

float GateLink::value(float logit) const {
    if (std::isnan(logit)) return logit;
    const float at = (std::clamp(logit, -kBound, kBound) + kBound) * kPerUnit;
    const size_t i = std::min(static_cast<size_t>(at), values_.size() - 2);
    return values_[i] + (at - static_cast<float>(i)) * (values_[i + 1] - values_[i]);
}

}  // namespace vasc
