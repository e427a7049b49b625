#include "layers/first_layer.h"

#include "core/parallel.h"
#include "linalg/pca.h"
#include "linalg/small_algebra.h"

namespace vasc {
namespace {

Vector scales_of(const FirstLayer& first) {
    return first.gene_scale.empty() ? Vector(first.n_genes(), arma::fill::ones) : first.gene_scale;
}

}  // namespace

GeneMoments gene_moments(const Sparse& by_gene, const Vector& cell_scale) {
    GeneMoments out{Vector(by_gene.n_cols()), Vector(by_gene.n_cols())};
    const auto n = static_cast<double>(by_gene.n_rows);
    parallel_each(by_gene.n_cols(), 256, [&](size_t gene) {
        const simd::Entries e = by_gene.column(gene);
        double sum = 0, squares = 0;
        for (size_t i = 0; i < e.size; ++i) {
            const double value = e.value[i] * cell_scale[e.index[i]];
            sum += value;
            squares += value * value;
        }
        out.mean[gene] = static_cast<float>(sum / n);
        out.square[gene] = static_cast<float>(squares / n);
    });
    return out;
}

Vector inverse_lengths(const Sparse& x, const Vector& gene_scale) {
    Vector out(x.n_cols(), arma::fill::ones);
    if (gene_scale.empty()) return out;
    parallel_each(x.n_cols(), 32, [&](size_t j) {
        const simd::Entries e = x.column(j);
        double squares = 0;
        for (size_t i = 0; i < e.size; ++i) {
            const float value = e.value[i] * gene_scale[e.index[i]];
            squares += value * value;
        }
        if (squares > 0) out[j] = static_cast<float>(1 / std::sqrt(squares));
    });
    return out;
}

Solved solve_first_layer(const Sparse& by_cell, const Sparse& by_gene, const Vector& gene_scale,
                         size_t rank, float variance) {
    const Vector cell_scale = inverse_lengths(by_cell, gene_scale);
    Pca pca = fit_pca({by_cell, by_gene, gene_scale, cell_scale}, rank);
    const float scale = std::sqrt(variance * cell_scale.n_elem / arma::accu(pca.squares));
    FirstLayer first{{scale_columns(std::move(pca.axes), scale * gene_scale), {}},
                     gene_scale,
                     gene_moments(by_gene, cell_scale)};
    first.layer.bias = -times(first.layer.weight, first.moments.mean).head_rows(pca.squares.n_elem);
    return {std::move(first), std::move(pca.squares)};
}

Matrix apply(const FirstLayer& first, const Sparse& x) {
    Matrix out = times(first.layer.weight, x).head_rows(first.n_outputs());
    out = scale_columns(std::move(out), inverse_lengths(x, first.gene_scale));
    out.each_col() += first.layer.bias;
    return out;
}

Matrix own_scores(const FirstLayer& first, const Sparse& x, size_t rank) {
    constexpr int kPasses = 2;
    Matrix none(0, x.n_cols());
    if (x.n_cols() < 2) return none;
    Sparse by_gene;
    transpose(x, first_indices(x.n_cols()), by_gene);
    const Vector gene_scale = scales_of(first), cell_scale = inverse_lengths(x, gene_scale);
    const Pca pca = find_components({x, by_gene, gene_scale, cell_scale}, rank, kPasses,
                                    [](Matrix& /*rows*/) {});
    if (pca.squares.empty()) return none;
    const Matrix scores = scale_columns(times(scale_columns(pca.axes, gene_scale), x), cell_scale);
    return scores.each_col() - arma::mean(scores, 1);
}

Vector gene_information(const FirstLayer& first) {
    const Vector variance = first.moments.square - arma::square(first.moments.mean);
    const Vector effect = arma::sum(arma::square(first.layer.weight), 0).t() % arma::abs(variance);
    return arma::normalise(effect, 1);
}

FirstLayer without_genes(const FirstLayer& first, const Indices& absent) {
    // Keeps a direction that lies mostly in absent genes from being guessed out of noise.
    constexpr float kRidge = 0.05F;
    if (absent.empty()) return first;
    const size_t k = first.n_outputs();
    const Vector scale = scales_of(first), &mean = first.moments.mean;
    Vector measured(first.n_genes(), arma::fill::ones);
    for (const uint32_t gene : absent) measured[gene] = 0;

    const Matrix weight = first.layer.weight.head_rows(k);
    const Matrix all = scale_columns(weight, 1 / (scale + (scale == 0))),
                 some = scale_columns(all, measured);
    const Matrix whole = times_t(all, all);
    const Matrix ridge = arma::diagmat(kRidge * whole.diag());
    const Matrix restore = solve_positive(times_t(some, some) + ridge, whole + ridge).t();
    const Matrix restored = times(restore, scale_columns(weight, measured));

    FirstLayer out = first;
    out.layer.weight.head_rows(k) = restored;
    out.layer.bias += times(weight, mean) - times(restored, mean);
    const Vector length = first.moments.square % arma::square(scale);
    out.gene_scale *= std::sqrt(arma::accu(length) / arma::dot(length, measured));
    return out;
}

}  // namespace vasc
