// Each vector kernel against its definition in double precision, at awkward sizes.
#include "checks.h"
#include "core/random.h"
#include "linalg/nearest.h"
#include "linalg/product.h"

using namespace vasc;

namespace {

arma::mat wide(const Matrix& x) { return arma::conv_to<arma::mat>::from(x); }

double gap(const Matrix& found, const arma::mat& wanted) {
    return arma::norm(arma::vectorise(wide(found) - wanted)) /
           (1e-9 + arma::norm(arma::vectorise(wanted)));
}

void check_products(size_t m, size_t n, size_t k) {
    const Matrix a(m, k, arma::fill::randn), b(k, n, arma::fill::randn);
    expect_within("product", gap(times(a, b), wide(a) * wide(b)), 1e-5);
    expect_within("transposed product", gap(times_t(a, b.t()), wide(a) * wide(b)), 1e-5);

    const Indices all = first_indices(k);
    const simd::Entries entries{all.data(), b.colptr(0), k};
    Vector gathered(m, arma::fill::ones);
    simd::kernels().gather(entries, a.memptr(), m, gathered.memptr());
    expect_within("gather", gap(gathered, 1 + wide(a) * wide(b.col(0))), 1e-5);
    Matrix scattered = a;
    simd::kernels().scatter(entries, gathered.memptr(), m, scattered.memptr());
    expect_within("scatter", gap(scattered, wide(a + gathered * b.col(0).t())), 1e-5);

    const Vector query(m, arma::fill::randn);
    const arma::uword nearest = arma::sum(arma::square(a.each_col() - query), 0).eval().index_min();
    expect_within("nearest", find_nearest(a, query, 1).index[0] != nearest, 0);
}

double gate_loss(double a, double x, double u, const simd::Gate& gate) {
    const double y = 1 / (1 + std::exp(-a));
    const double score = std::log(-std::expm1(-y * y)) + y * y + std::log(u / (1 - u));
    double o = gate.zero_inflation ? y / (1 + std::exp(-score / gate.temperature)) : y;
    if (gate.clip) o = std::clamp(o, 1e-7, 1 - 1e-7);
    return -x * std::log(o) - (1 - x) * std::log1p(-o);
}

void check_gate(size_t n, const simd::Gate& gate) {
    const Vector logits = 2 * Vector(n, arma::fill::randn) - 2, x(n, arma::fill::randu);
    double loss = 0;
    arma::vec slope(n);
    for (size_t i = 0; i < n; ++i) {
        const auto at = [&](double h) {
            return gate_loss(logits[i] + h, x[i], uniform(9, i), gate);
        };
        loss += at(0);
        slope[i] = (at(1e-6) - at(-1e-6)) / 2e-6;
    }
    Vector found = logits;
    const simd::GateSums sums = simd::kernels().gate(found.memptr(), x.memptr(), n, 0, 1, 9, gate);
    expect_within("gate's loss", std::abs(sums.loss / loss - 1), 1e-4);
    expect_within("gate's gradient", gap(found, slope), 1e-4);
}

void check_streams(size_t n) {
    const Vector start(n, arma::fill::randn), gradient(n, arma::fill::randn);
    Vector value = start, mean(n, arma::fill::ones), square = mean;
    simd::kernels().update({value.memptr(), mean.memptr(), square.memptr(), n}, gradient.memptr(),
                           0.5F, {0.1F, 0.9F, 0.99F, 1e-8F});
    const arma::mat g = wide(gradient + 0.5F * arma::sign(start));
    const arma::mat move = 0.1 * (0.9 + 0.1 * g) / arma::sqrt(0.99 + 0.01 * arma::square(g));
    expect_within("update", gap(start - value, move), 1e-4);

    value = arma::exp(4 * start);
    const arma::mat logs = arma::log1p(wide(value)) / std::log(2);
    simd::kernels().log2p1(value.memptr(), n);
    expect_within("log", gap(value, logs), 1e-5);

    value.zeros();
    simd::kernels().add_noise(value.memptr(), start.memptr(), n, 5);
    arma::vec noise(n);
    for (size_t i = 0; i < n; ++i) noise[i] = start[i] * std::sqrt(12) * (uniform(5, i) - 0.5);
    expect_within("noise", gap(value, noise), 1e-5);
}

void check_pairs(size_t n) {
    const Matrix points(n, 3, arma::fill::randn);
    const Vector share(n, arma::fill::randu);
    const arma::mat gaps = wide(points.row(0) - points.each_row());
    arma::vec wanted = 1 / (1 + 4 * arma::sum(arma::square(gaps), 1));
    wanted[0] = 0;
    Vector affinity(n), force(3);
    simd::kernels().affinities(points.memptr(), n, 3, 0, 4, affinity.memptr());
    simd::kernels().repel(points.memptr(), n, 3, 0, affinity.memptr(), share.memptr(),
                          force.memptr());
    expect_within("affinities", gap(affinity, wanted), 1e-5);
    expect_within("repulsion", gap(force, gaps.t() * (wanted % wanted % wide(share[0] + share))),
                  1e-4);
}

}  // namespace

void check_kernels() {
    arma::arma_rng::set_seed(1);
    for (const size_t n : {1, 3, 4, 7, 16, 33, 67, 131, 300}) {
        check_products(n, n % 13 + 1, 301 - n);
        check_streams(n);
        check_pairs(n);
        for (int mode = 0; mode < 8; ++mode) {
            check_gate(n, {mode % 2 == 0, mode % 4 < 2, mode < 4 ? 1 : 0.5F});
        }
    }
}
