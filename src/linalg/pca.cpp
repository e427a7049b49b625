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

void centre_rows(Matrix& x) { x.each_col() -= arma::mean(x, 1); }

// The sign that turns each row toward its longer tail of cells, whatever their order.
Vector longer_tails(const Matrix& centred) {
    Vector skew = arma::sum(centred % arma::square(centred), 1);
    return skew.transform([](float s) { return std::copysign(1.0F, s); });
}

// Rows over the cells to rows over the genes, but for the genes' scales.
Matrix to_genes(const Matrix& rows, const ScaledSparse& x) {
    return times(scale_columns(rows, x.cell_scale), x.by_gene);
}

// Cells x cells: their inner products. Each task makes a band of genes dense, and multiplies the
// blocks on one side of the diagonal.
Matrix gram_matrix(const ScaledSparse& x) {
    constexpr size_t kTasks = 4, kGenes = 128, kBlock = 64;
    const size_t n = x.by_gene.n_rows, n_genes = x.by_gene.n_cols();
    std::vector<Matrix> parts(kTasks);
    parallel_for(kTasks, [&](size_t task) {
        Matrix &sum = parts[task] = arma::zeros<Matrix>(n, n), dense(n, kGenes, arma::fill::none);
        for (size_t band = task; band < count_pieces(n_genes, kGenes); band += kTasks) {
            const Range genes = piece(band, kGenes, n_genes);
            dense.zeros();
            for (size_t gene = genes.begin; gene < genes.end; ++gene) {
                const simd::Entries e = x.by_gene.column(gene);
                float* column = dense.colptr(gene - genes.begin);
                const float scale = x.gene_scale[gene];
                for (size_t i = 0; i < e.size; ++i) column[e.index[i]] = e.value[i] * scale;
            }
            for (size_t block = 0; block < count_pieces(n, kBlock); ++block) {
                const Range rows = piece(block, kBlock, n);
                simd::Product p = product_t(read(dense), read(dense), write(sum));
                p.a += rows.begin;
                p.c += rows.begin;
                p.m = rows.size();
                p.n = rows.end;
                p.accumulate = true;
                run(p);
            }
        }
    });
    Matrix gram(n, n, arma::fill::none);
    add_up(parts, {0, n}, gram);
    gram = arma::symmatl(gram);
    return scale_columns(gram.each_col() % x.cell_scale, x.cell_scale);
}

// Whether the Gram matrix costs less than going through the genes in every pass.
bool gram_is_cheaper(const ScaledSparse& x, size_t height, int passes) {
    constexpr size_t kDenseSpeed = 3;    // its products' rate, over that of sparse ones
    constexpr size_t kMostCells = 1500;  // for the sake of memory
    const size_t n = x.by_gene.n_rows;
    return n <= kMostCells && n * n / 2 * x.by_gene.n_cols() <
                                  kDenseSpeed * 2 * passes * height * x.by_gene.start.back();
}

// Centred, orthonormal rows over the cells that span the leading components.
Matrix leading_subspace(const ScaledSparse& x, size_t height, int most_passes,
                        const Residual& residual) {
    const auto centre = [&](Matrix& rows) {
        centre_rows(rows);
        residual(rows);
    };
    Matrix basis(height, x.by_cell.n_cols(), arma::fill::none);
    const uint32_t key = make_key(0, Purpose::kAxes, 0);
    for (size_t i = 0; i < basis.n_elem; ++i) basis[i] = uniform(key, i);
    centre(basis);
    // The more of the cells' space the basis covers, the sooner it settles.
    const double room = static_cast<double>(basis.n_cols) / static_cast<double>(height);
    const int passes = std::min(most_passes, 1 + static_cast<int>(std::lround(std::log2(room))));
    const Vector gene_square = arma::square(x.gene_scale);
    const Matrix gram = gram_is_cheaper(x, height, passes) ? gram_matrix(x) : Matrix();
    const auto through_genes = [&](const Matrix& rows) {
        if (!gram.empty()) return times(rows, gram);
        const Matrix loadings = scale_columns(to_genes(rows, x), gene_square);
        return scale_columns(times(loadings, x.by_cell), x.cell_scale);
    };
    float shift = 0;
    for (int pass = 0; pass < passes; ++pass) {
        basis = through_genes(basis) - shift * basis;
        centre(basis);
        const double smallest = orthonormalise_rows(basis).min();
        if (pass == 0 || pass + 1 == passes) orthonormalise_rows(basis);
        // Moving the unwanted eigenvalues to either side of zero about doubles the convergence.
        if (pass > 0) shift = static_cast<float>(smallest + shift) / 2;
    }
    centre(basis);
    return basis;
}

}  // namespace

size_t padded_rows(size_t n) {
    constexpr size_t kPadding = 16;
    return count_pieces(n, kPadding) * kPadding;
}

Pca fit_pca(const ScaledSparse& x, size_t rank) {
    constexpr int kMostPasses = 5;
    Pca pca = find_components(x, rank, kMostPasses, [](Matrix& /*rows*/) {});
    if (pca.squares.empty()) {
        throw std::domain_error("All cells have the same profile, so there is nothing to map.");
    }
    return pca;
}

Pca find_components(const ScaledSparse& x, size_t rank, int most_passes, const Residual& residual) {
    const size_t n = x.by_cell.n_cols();
    const size_t height = std::min({padded_rows(rank + kSpare), n - 1, x.by_cell.n_rows});
    rank = std::min(rank, height);
    const Matrix basis = leading_subspace(x, height, most_passes, residual);
    const Matrix loadings = scale_columns(to_genes(basis, x), x.gene_scale);
    const Eigen eigen = eigen_symmetric(times_t(loadings, loadings));
    if (!(eigen.values[0] > 1e-9 * static_cast<double>(n))) return {Matrix(0, loadings.n_cols), {}};
    // Components beyond the data's own rank are rounding error.
    while (eigen.values[rank - 1] < 1e-6 * eigen.values[0]) --rank;

    Matrix mix(padded_rows(rank), height, arma::fill::zeros);
    mix.head_rows(rank) = eigen.vectors.head_cols(rank).t();
    const Vector sign = longer_tails(times(mix, basis));
    for (size_t k = 0; k < rank; ++k) mix.row(k) *= sign[k] / std::sqrt(eigen.values[k]);
    return {times(mix, loadings), eigen.values.head(rank)};
}

Affine principal_axes(const Matrix& points, size_t rank) {
    const Vector centre = arma::mean(points, 1);
    const Matrix centred = points.each_col() - centre;
    const Eigen eigen = eigen_symmetric(times_t(centred, centred));
    Matrix axes = eigen.vectors.head_cols(std::min<size_t>(rank, points.n_rows)).t();
    axes.each_col() %= longer_tails(times(axes, centred));
    return {axes, -axes * centre};
}

}  // namespace vasc
