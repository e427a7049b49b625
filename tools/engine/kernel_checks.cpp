// The kernels for products, streams, searches and maps, against their definitions.
#include "checks.h"
#include "core/random.h"
#include "linalg/product.h"

namespace vasc::harness {
namespace {

using simd::kernels;

void check_products(size_t m, size_t n, size_t k) {
    const Matrix a(m, k, arma::fill::randn), b(k, n, arma::fill::randn);
    const arma::mat ab = wide(a) * wide(b);
    expect_close("product", times(a, b), ab, 1e-5);
    expect_close("transposed product", times_t(a, b.t()), ab, 1e-5);

    const Matrix start(m, n, arma::fill::randn), kept(m, n, arma::fill::randn);
    const Vector bias(m, arma::fill::randn);
    Matrix c = start;
    simd::Product added = product(read(a), read(b), write(c)), layer = added;
    added.accumulate = true;
    run(added);
    expect_close("added product", c, ab + wide(start), 1e-5);
    layer.bias = bias.memptr();
    layer.rectify = true;
    layer.mask = kept.memptr();
    run(layer);
    const arma::mat biased = ab.each_col() + wide(bias);
    expect_close("layer", c, biased % (biased > 0) % (kept > 0), 1e-4);

    const Indices all = first_indices(k);
    const simd::Entries entries{all.data(), b.colptr(0), k};
    Vector gathered(m, arma::fill::ones);
    kernels().gather(entries, a.memptr(), m, gathered.memptr());
    expect_close("gather", gathered, 1 + ab.col(0), 1e-5);
    Matrix scattered = a;
    kernels().scatter(entries, gathered.memptr(), m, scattered.memptr());
    expect_close("scatter", scattered, wide(a + gathered * b.col(0).t()), 1e-5);
}

void check_update(size_t n, bool momentum) {
    const Vector start(n, arma::fill::randn), gradient(n, arma::fill::randn);
    Vector value = start, mean(n, arma::fill::ones), square = mean;
    const simd::Norms norms =
        kernels().update({value.memptr(), momentum ? mean.memptr() : nullptr, square.memptr(), n},
                         gradient.memptr(), {0.5F, 0.25F}, {0.1F, 0.9F, 0.99F, 1e-8F});
    const arma::mat g = wide(gradient + 0.5F * arma::sign(start) + 0.25F * start);
    const arma::mat way = momentum ? arma::mat(0.9 + 0.1 * g) : g, size = 0.99 + 0.01 * g % g;
    expect_close("update", start - value, 0.1 * way / arma::sqrt(size), 1e-4);
    expect_close("mean square", square, size, 1e-6);
    if (momentum) expect_close("mean", mean, way, 1e-6);
    expect_close("norms", Vector{norms.absolute, norms.square},
                 arma::vec{arma::accu(arma::abs(start)), arma::accu(start % start)}, 1e-5);
}

void check_streams(size_t n) {
    const Vector start(n, arma::fill::randn), other(n, arma::fill::randn);
    const Vector amounts = arma::exp(4 * start);
    Vector value = amounts;
    kernels().log2p1(value.memptr(), n);
    expect_close("log", value, arma::log1p(wide(amounts)) / std::log(2), 1e-5);
    kernels().exp2m1(value.memptr(), n);
    expect_within("log undone", arma::abs(value / amounts - 1).max(), 1e-4);

    arma::vec noise(n), normals(n);
    for (size_t i = 0; i < n; ++i) {
        noise[i] = other[i] + start[i] * std::sqrt(12) * (uniform(5, i) - 0.5);
        normals[i] = normal(5, i);
    }
    value = other;
    kernels().add_noise(value.memptr(), start.memptr(), n, 5);
    expect_close("noise", value, noise, 1e-5);
    kernels().normals(value.memptr(), n, 5);
    expect_close("normals", value, normals, 1e-5);

    value = start;
    kernels().mask(value.memptr(), other.memptr(), n);
    expect_close("mask", value, wide(start) % (other > 0), 0);
}

void check_selection(size_t n) {
    const Vector values = arma::round(2 * Vector(n, arma::fill::randn));
    Indices found(n);
    found.resize(kernels().find_above(values.memptr(), n, 1, found.data()));
    expect_within("values above", found != arma::conv_to<Indices>::from(arma::find(values > 1)), 0);

    // How much of a ragged end is seen depends on the instruction set.
    for (size_t n_groups = 16; n_groups <= n; n_groups *= 3) {
        Vector maxima(n_groups);
        kernels().fold_maxima(values.memptr(), n, n_groups, maxima.memptr());
        const Vector least = arma::max(arma::reshape(values, n_groups, n / n_groups), 1);
        Vector most = least;
        for (size_t i = 0; i < n; ++i) most[i % n_groups] = std::max(most[i % n_groups], values[i]);
        expect_within("maxima", arma::accu(maxima != least && maxima != most), 0);
    }
}

void check_chosen(size_t dims) {
    const Matrix points(dims, 9, arma::fill::randn);
    const Vector query(dims, arma::fill::randn);
    const Indices chosen{8, 0, 3, 3, 5};
    const arma::mat some = wide(columns_of(points, chosen));
    Vector out(chosen.size());
    kernels().distances(query.memptr(), points.memptr(), dims, chosen.data(), out.n_elem,
                        out.memptr());
    expect_close("distances", out, arma::sum(arma::square(some.each_col() - wide(query))).t(),
                 1e-5);
    Vector shares = 10 * query;
    const arma::mat powers = arma::exp(wide(shares));
    kernels().softmax(shares.memptr(), dims);
    expect_close("softmax", shares, powers / arma::accu(powers), 1e-5);
}

void check_forces(size_t n, size_t dims) {
    constexpr float kReach = 2;
    const Matrix points(n, dims, arma::fill::randn), places = points.t();
    const Vector weight(n, arma::fill::randu);
    const Indices all = first_indices(n);
    arma::mat push(n, dims), pull(dims, n), similarity(1, 1, arma::fill::zeros);
    Matrix found_push(n, dims), found_pull(dims, n), found_similarity(1, 1);
    found_similarity[0] = kernels().repel(points.memptr(), n, dims, found_push.memptr());
    for (size_t i = 0; i < n; ++i) {
        const arma::mat gaps = wide(points.row(i) - points.each_row());
        const arma::vec squares = arma::sum(arma::square(gaps), 1), near = 1 / (1 + squares);
        push.row(i) = arma::square(near).t() * gaps;
        pull.col(i) = -gaps.t() * (wide(weight) / (1 + squares / (kReach * kReach)));
        similarity += arma::accu(near) - 1;
        kernels().attract({all.data(), weight.memptr(), n}, places.memptr(), dims, i, kReach,
                          found_pull.colptr(i));
    }
    expect_close("repulsion", found_push, push, 1e-4);
    expect_close("attraction", found_pull, pull, 1e-4);
    expect_close("similarity", found_similarity, similarity, 1e-4);
}

}  // namespace

void check_kernels(size_t n) {
    check_products(n, n % 13 + 1, 301 - n);
    for (const bool momentum : {true, false}) check_update(n, momentum);
    check_streams(n);
    check_selection(n);
    check_chosen(n);
    for (const size_t dims : {1, 2, 5}) check_forces(n, dims);
}

}  // namespace vasc::harness
