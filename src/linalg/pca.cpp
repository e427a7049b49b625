// Subspace iteration on the cells' side, where centring and orthonormalising are cheap.
#include "linalg/pca.h"

#include <stdexcept>

#include "core/parallel.h"
#include "core/random.h"
#include "linalg/product.h"
#include "linalg/small_algebra.h"

namespace vasc {
namespace {

constexpr size_t kSpare = 10;  // rows beyond the rank, which speed convergence
constexpr int kMostPasses = 5;
constexpr size_t kPadding = 16;
constexpr float kTotalVariance = 25;

size_t padded(size_t n) { return count_pieces(n, kPadding) * kPadding; }

void centre_rows(Matrix& x) { x.each_col() -= arma::mean(x, 1); }

Matrix per_unit_length(Matrix x, const Prepared& cells) {
    for (size_t j = 0; j < x.n_cols; ++j) x.col(j) *= 1 / cells.norm[j];
    return x;
}

// Centred, orthonormal rows over the cells that span the leading components.
Matrix leading_subspace(const Prepared& cells, const Sparse& by_gene, size_t height) {
    Matrix basis(height, cells.x.n_cols(), arma::fill::none);
    const uint32_t key = make_key(0, Purpose::kAxes, 0);
    for (size_t i = 0; i < basis.n_elem; ++i) basis[i] = uniform(key, i);
    centre_rows(basis);
    // The more of the cells' space the basis covers, the sooner it settles.
    const double room = static_cast<double>(basis.n_cols) / static_cast<double>(height);
    const int passes = std::min(kMostPasses, 1 + static_cast<int>(std::lround(std::log2(room))));
    float shift = 0;
    for (int pass = 0; pass < passes; ++pass) {
        const Matrix loadings = times(per_unit_length(basis, cells), by_gene);
        basis = per_unit_length(times(loadings, cells.x), cells) - shift * basis;
        centre_rows(basis);
        const double smallest = orthonormalise_rows(basis).min();
        if (pass == 0 || pass + 1 == passes) orthonormalise_rows(basis);
        // Moving the unwanted eigenvalues to either side of zero about doubles the convergence.
        if (pass > 0) shift = static_cast<float>(smallest + shift) / 2;
    }
    centre_rows(basis);
    return basis;
}

}  // namespace

Pca fit_pca(const Prepared& cells, const Sparse& by_gene, size_t rank) {
    const size_t n = cells.x.n_cols();
    const size_t height = std::min({padded(rank + kSpare), n - 1, cells.x.n_rows});
    rank = std::min(rank, height);
    const Matrix basis = leading_subspace(cells, by_gene, height);
    const Matrix loadings = times(per_unit_length(basis, cells), by_gene);
    const Eigen eigen =
        eigen_symmetric(arma::conv_to<arma::mat>::from(times_t(loadings, loadings)));
    if (!(eigen.values[0] > 1e-9 * static_cast<double>(n))) {
        throw std::domain_error("All cells have the same profile, so there is nothing to map.");
    }
    // Components beyond the data's own rank are rounding error.
    while (eigen.values[rank - 1] < 1e-6 * eigen.values[0]) --rank;

    Pca pca;
    pca.squares = arma::conv_to<Vector>::from(eigen.values.head(rank));
    pca.scale = std::sqrt(kTotalVariance * static_cast<float>(n) / arma::accu(pca.squares));
    Matrix mix(padded(rank), height, arma::fill::zeros);
    mix.head_rows(rank) = arma::conv_to<Matrix>::from(eigen.vectors.head_cols(rank).t());
    // Each component points toward its longer tail of cells, whatever their order.
    const Vector skew = arma::sum(arma::pow(times(mix, basis), 3), 1);
    for (size_t k = 0; k < rank; ++k) {
        mix.row(k) *= std::copysign(pca.scale, skew[k]) / std::sqrt(pca.squares[k]);
    }
    pca.components.axes = times(mix, loadings);
    pca.components.centre.zeros(rank);
    pca.scores = project(pca.components, cells);
    pca.components.centre = arma::mean(pca.scores, 1);
    pca.scores.each_col() -= pca.components.centre;
    return pca;
}

Matrix project(const Components& components, const Prepared& cells) {
    Matrix scores = times(components.axes, cells.x).head_rows(components.centre.n_elem);
    scores = per_unit_length(std::move(scores), cells);
    scores.each_col() -= components.centre;
    return scores;
}

}  // namespace vasc
