#include "core/molecules.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/sparse.h"

namespace vasc {
namespace {

bool is_near_whole(double x) {
    constexpr double kSlack = 0.02;
    if (!(x > 0.5 && x < 1e15)) return false;
    const double fraction = x - static_cast<double>(static_cast<int64_t>(x));
    return fraction < kSlack || fraction > 1 - kSlack;
}

bool is_step(const std::vector<double>& amounts, double step) {
    constexpr double kMostOff = 0.2;
    auto spare = static_cast<int64_t>(kMostOff * static_cast<double>(amounts.size()));
    const double inverse = 1 / step;
    for (const double x : amounts) {
        spare -= is_near_whole(x * inverse) ? 0 : 1;
        if (spare < 0) return false;
    }
    return true;
}

// TPM with two decimals are multiples of 0.01, which is no molecule.
bool is_last_decimal(double x) {
    const double decimals = -std::log10(x);
    return decimals > 1.5 && std::abs(decimals - std::round(decimals)) < 1e-6;
}

// Among some of the first `n` values.
double commonest(const std::vector<double>& values, size_t n) {
    constexpr size_t kMost = 256;
    std::vector<double> some = elements_of(values, evenly_spaced(n, kMost));
    std::sort(some.begin(), some.end());
    size_t best = 0;
    // `most` grows whenever a value repeats for longer than any before it.
    for (size_t i = 1, most = 1; i < some.size(); ++i) {
        if (some[i] != some[i - most]) continue;
        best = i;
        ++most;
    }
    return some[best];
}

}  // namespace

double one_molecule(std::vector<double>& amounts, double quantile) {
    if (amounts.empty()) return 1;
    const arma::vec all(amounts.data(), amounts.size(), false, true);
    const double smallest = all.min();
    const auto ties = static_cast<double>(arma::accu(all <= smallest));
    if (ties > quantile * static_cast<double>(amounts.size())) return smallest;
    if (smallest == 1 && is_step(amounts, 1)) return 1;
    const auto n_low = static_cast<size_t>(quantile * static_cast<double>(amounts.size()));
    std::nth_element(amounts.begin(), amounts.begin() + static_cast<std::ptrdiff_t>(n_low),
                     amounts.end());
    // Molecules that genes share leave halves among the counts, so the smallest comes second.
    for (const double step : {commonest(amounts, n_low + 1), smallest, 1.0}) {
        if (is_step(amounts, step) && !is_last_decimal(step)) return step;
    }
    return amounts[n_low];
}

}  // namespace vasc
