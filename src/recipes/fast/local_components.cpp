#include "recipes/fast/local_components.h"

#include "core/parallel.h"
#include "linalg/clusters.h"
#include "linalg/pca.h"
#include "linalg/small_algebra.h"

namespace vasc::fast {
namespace {

// With fewer groups, the bound within one is hardly lower than among all the cells.
constexpr size_t kCellsPerGroup = 1500, kLeastGroups = 8;

// Armadillo dereferences a null pointer when it copies no rows.
Matrix rows_of(const Matrix& x, size_t begin, size_t end) {
    return begin == end ? Matrix(0, x.n_cols) : Matrix(x.rows(begin, end - 1));
}

// Subtracts each batch's mean, for one variable after another.
void centre_batches(const IndexMatrix& batches, Matrix& x) {
    for (size_t variable = 0; variable < batches.n_rows; ++variable) {
        const arma::Col<uint32_t> level = row_of(batches, variable);
        Matrix sums(x.n_rows, level.max() + 1, arma::fill::zeros);
        Vector sizes(sums.n_cols, arma::fill::zeros);
        for (size_t j = 0; j < x.n_cols; ++j) {
            sums.col(level[j]) += x.col(j);
            ++sizes[level[j]];
        }
        for (size_t j = 0; j < x.n_cols; ++j) x.col(j) -= sums.col(level[j]) / sizes[level[j]];
    }
}

// Each gene's variance, less what the orthonormal rows `known` and the batches explain.
Vector residual_variances(const ScaledSparse& x, const IndexMatrix& batches, const Matrix& known) {
    const auto n = static_cast<float>(x.by_gene.n_rows);
    const GeneMoments moments = gene_moments(x.by_gene, x.cell_scale);
    Vector between = arma::square(moments.mean);
    for (size_t variable = 0; variable < batches.n_rows; ++variable) {
        const arma::Col<uint32_t> level = row_of(batches, variable);
        Vector sizes(level.max() + 1, arma::fill::value(1e-9F));
        for (const uint32_t own : level) ++sizes[own];
        parallel_each(between.n_elem, 256, [&](size_t gene) {
            const simd::Entries e = x.by_gene.column(gene);
            Vector sums(sizes.n_elem, arma::fill::zeros);
            for (size_t i = 0; i < e.size; ++i) {
                sums[level[e.index[i]]] += e.value[i] * x.cell_scale[e.index[i]];
            }
            between[gene] = std::max(between[gene], arma::accu(arma::square(sums) / sizes) / n);
        });
    }
    const Matrix loadings = times(scale_columns(known, x.cell_scale), x.by_gene);
    const Vector explained = arma::sum(arma::square(loadings), 0).t() / n;
    return arma::abs(moments.square - between - explained) % arma::square(x.gene_scale);
}

// The largest sum of squares that independent genes of these variances give a component: the upper
// edge of the Marchenko-Pastur law, which is the least value of this function beyond its last pole.
float noise_edge(const Vector& variances, size_t n_cells) {
    float edge = INFINITY;
    for (int step = -40; step < 40; ++step) {
        const float t = variances.max() * (1 + std::exp(static_cast<float>(step) / 10));
        const float ratio = arma::accu(variances / (t - variances));
        edge = std::min(edge, t * (static_cast<float>(n_cells) + ratio));
    }
    return edge;
}

// A gene can show a difference in proportion to how often it is seen.
Vector detection_rates(const Sparse& by_gene) {
    Vector rates(by_gene.n_cols());
    for (size_t gene = 0; gene < rates.n_elem; ++gene) {
        rates[gene] = static_cast<float>(by_gene.column(gene).size);
    }
    return rates / static_cast<float>(by_gene.n_rows);
}

struct Within {
    Matrix axes;       // unit rows over the genes: the components that stand clear of the last one
    float height = 0;  // of the first component, over the edge of the noise
};

// What the batches or the `known` scores explain is left out.
Within components_within(const Sparse& all, const Indices& cells, const Vector& gene_scale,
                         const Design& design, Matrix known) {
    constexpr size_t kRank = 20;
    constexpr int kPasses = 8;
    constexpr float kClear = 1.2F;
    Sparse by_gene, by_cell;
    transpose(all, cells, by_gene);
    transpose(by_gene, first_indices(by_gene.n_cols()), by_cell);
    const IndexMatrix batches = design.of_cells(cells).batches;
    known.each_col() -= arma::mean(known, 1);
    centre_batches(batches, known);
    orthonormalise_rows(known);
    const Vector cell_scale = inverse_lengths(by_cell, gene_scale);
    const Vector weights = gene_scale % arma::sqrt(detection_rates(by_gene));
    const ScaledSparse x{by_cell, by_gene, weights, cell_scale};
    const Pca pca = find_components(x, kRank, kPasses, [&](Matrix& rows) {
        centre_batches(batches, rows);
        rows -= times(times_t(rows, known), known);
    });
    if (pca.squares.empty()) return {pca.axes};
    return {rows_of(pca.axes, 0, arma::accu(pca.squares > kClear * pca.squares.back())),
            pca.squares[0] / noise_edge(residual_variances(x, batches, known), cells.size())};
}

// The groups' axes, one after another. Groups are found among the cells' `scores`. A subtype adds
// to its markers' variances and so raises the edge, which therefore only says whether the groups
// have any structure, and not how much.
Matrix local_axes(const Sparse& by_cell, const Vector& gene_scale, const Design& design,
                  const Matrix& scores) {
    constexpr float kLeastHeight = 1.05F;
    Matrix centred = scores;
    centre_batches(design.batches, centred);
    const Clusters groups = find_clusters(unit_columns(centred), scores.n_cols / kCellsPerGroup);
    Matrix found(0, gene_scale.n_elem);
    std::vector<float> heights;
    for (const Indices& cells : members_of(groups.home, groups.sizes.n_elem)) {
        if (cells.size() < kCellsPerGroup / kLeastGroups) continue;
        const Within own =
            components_within(by_cell, cells, gene_scale, design, columns_of(scores, cells));
        found = arma::join_cols(found, own.axes);
        heights.push_back(own.height);
    }
    return arma::median(Vector(heights)) > kLeastHeight ? found : Matrix();
}

// An orthonormal basis of what the unit rows `found` add to the orthonormal `known`: the directions
// in which more than half of a row is new.
Matrix new_directions(Matrix found, const Matrix& known, size_t most) {
    if (found.empty()) return found;
    found -= times(times_t(found, known), known);
    const Eigen eigen = eigen_symmetric(times_t(found, found));
    const size_t n = std::min<size_t>(most, arma::accu(eigen.values > 0.5F));
    if (n == 0) return rows_of(found, 0, 0);
    const Matrix mix =
        scale_columns(eigen.vectors.head_cols(n), 1 / arma::sqrt(eigen.values.head(n)));
    return times(Matrix(mix.t()), found);
}

}  // namespace

size_t add_local_components(const Sparse& by_cell, const Design& design, size_t n_leading,
                            Solved& solved) {
    constexpr size_t kMostAdded = 96;
    // A local component is wide in one group only, and would pass for noise among all the cells.
    constexpr float kGain = 2;
    if (by_cell.n_cols() < kLeastGroups * kCellsPerGroup) return 0;
    FirstLayer& first = solved.first;
    const size_t k = first.n_outputs();
    n_leading = std::min(k, n_leading);
    Matrix axes = scale_columns(first.layer.weight.head_rows(k),
                                1 / (first.gene_scale + (first.gene_scale == 0)));
    const float scale = std::sqrt(arma::accu(arma::square(axes)) / static_cast<float>(k));
    axes /= scale;
    const Matrix leading = axes.head_rows(n_leading);
    const Matrix scores = apply(first, by_cell).head_rows(n_leading);
    const Matrix added =
        new_directions(local_axes(by_cell, first.gene_scale, design, scores), leading, kMostAdded);
    if (added.empty()) return 0;

    const Matrix rest =
        new_directions(rows_of(axes, n_leading, k), arma::join_cols(leading, added), k);
    Matrix all = arma::join_cols(leading, kGain * added, rest);
    const size_t n = all.n_rows;
    all.resize(padded_rows(n), all.n_cols);
    first.layer.weight = scale_columns(std::move(all), scale * first.gene_scale);
    first.layer.bias = -times(first.layer.weight, first.moments.mean).head_rows(n);
    solved.squares = arma::sum(arma::square(apply(first, by_cell)), 1) / (scale * scale);
    return added.n_rows;
}

}  // namespace vasc::fast
