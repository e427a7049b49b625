#include "model/latent_space.h"

#include "corrections/design.h"
#include "linalg/nearest.h"
#include "linalg/pca.h"
#include "linalg/small_algebra.h"

namespace vasc {
namespace {

constexpr float kScoredWeight = 0.5F;

// One for many cells, and more for few, whose narrow components are noise and whose neighbours are
// often of other types.
float caution(size_t n_cells) {
    constexpr float kFewCells = 300;
    return 1 + std::pow(kFewCells / static_cast<float>(n_cells), 2.0F);
}

Affine then(const Affine& first, const Matrix& second) {
    return {times(second, first.weight), times(second, first.bias)};
}

// The symmetric matrix with these axes, and these factors along them.
Matrix along_axes(const Matrix& axes, const Vector& factors) {
    return times_t(scale_columns(axes, factors), axes);
}

// Whitens a view's wide components, so that the narrow ones of rare types count.
Affine evened(const Affine& axes, const Matrix& points) {
    const Vector variance = arma::mean(arma::square(apply(axes, points)), 1);
    const Vector scale =
        1 / arma::sqrt(variance + caution(points.n_cols) * arma::mean(variance) + 1e-20F);
    return {axes.weight.each_col() % scale, axes.bias % scale};
}

// The leading directions of the hidden layer under the decoder's Fisher metric.
Affine decoded_view(const Matrix& gene_weights, const Vector& information, const Matrix& hidden,
                    size_t n_dimensions) {
    const Matrix weighted = scale_columns(gene_weights, arma::sqrt(information));
    const Eigen metric = eigen_symmetric(times_t(weighted, weighted));
    const Matrix root = along_axes(metric.vectors, arma::sqrt(arma::abs(metric.values)));
    const Affine axes = principal_axes(times(root, hidden), n_dimensions);
    return evened({times(axes.weight, root), axes.bias}, hidden);
}

// Within-class covariance normalisation, with neighbours in place of classes. Clustering cuts a
// type along the directions in which neighbours differ most, and they hide the narrow directions
// that set a rare type apart.
Matrix neighbour_metric(const Matrix& points) {
    constexpr size_t kMostCells = 2000, kNeighbours = 10;
    constexpr float kRounding = 1e-5F;  // all that copies of a cell differ by
    const Matrix some = unit_columns(points.head_cols(std::min<size_t>(kMostCells, points.n_cols)));
    const IndexMatrix near = find_nearest(some, kNeighbours).index;
    Matrix scatter(some.n_rows, some.n_rows, arma::fill::zeros);
    for (size_t rank = 0; rank < near.n_rows; ++rank) {
        const Matrix steps = some - some.cols(arma::conv_to<arma::uvec>::from(near.row(rank)));
        scatter += times_t(steps, steps) / static_cast<float>(some.n_cols);
    }
    const Eigen eigen = eigen_symmetric(scatter);
    const float ridge = caution(some.n_cols);
    const Vector widths = eigen.values / (ridge * arma::mean(eigen.values) + kRounding);
    return along_axes(eigen.vectors, 1 / (1 + widths));
}

// Doubles the directions in which Fisher's discriminant analysis finds that the labels differ.
// Those of labels that follow nothing stay below the Marchenko-Pastur edge, and are left alone.
Matrix label_metric(const Matrix& points, const Indices& labels) {
    const size_t d = points.n_rows;
    Matrix metric(d, d, arma::fill::eye);
    const arma::uvec known = arma::find(arma::Col<uint32_t>(labels));
    if (known.n_elem <= d) return metric;
    Matrix cells = unit_columns(points);
    cells.each_col() -= Vector(arma::mean(cells.cols(known), 1));
    const Eigen total = eigen_symmetric(times_t(cells.cols(known), cells.cols(known)));
    const Matrix white = along_axes(
        total.vectors, 1 / arma::sqrt(arma::abs(total.values) + 1e-6F * total.values[0] + 1e-20F));
    const Vector sizes = sum_by_label(arma::ones<Matrix>(1, cells.n_cols), labels).t();
    const Matrix means =
        times(white, scale_columns(sum_by_label(cells, labels), 1 / arma::sqrt(sizes + 1e-6F)));
    const Eigen between = eigen_symmetric(times_t(means, means));
    const float edge = std::pow(std::sqrt(d) + std::sqrt(arma::accu(sizes > 0)), 2) / known.n_elem;
    const size_t n_found = arma::accu(between.values > edge);
    if (n_found == 0) return metric;
    Matrix axes = times(white, Matrix(between.vectors.head_cols(n_found))).t();
    orthonormalise_rows(axes);
    return metric + times(Matrix(axes.t()), axes);
}

Matrix both_views(const LatentSpace& space, const Matrix& hidden, const Matrix& scores) {
    return arma::join_cols(unit_columns(apply(space.decoded, hidden)),
                           space.scored_weight * unit_columns(apply(space.scored, scores)));
}

}  // namespace

Matrix apply(const LatentSpace& space, const Matrix& hidden, const Matrix& scores) {
    return apply(space.turned,
                 unit_columns(apply(space.joined, both_views(space, hidden, scores))));
}

LatentSpace fit_latent_space(const Matrix& gene_weights, const Vector& information,
                             const SpaceCells& cells, size_t n_dimensions) {
    LatentSpace space;
    space.decoded = decoded_view(gene_weights, information, cells.hidden, n_dimensions);
    space.scored = evened(principal_axes(cells.scores, cells.scores.n_rows), cells.scores);
    // Few cells teach the decoder little.
    space.scored_weight = kScoredWeight * caution(cells.scores.n_cols);
    const Matrix views = both_views(space, cells.hidden, cells.scores);
    space.joined = principal_axes(views, n_dimensions);
    space.joined = then(space.joined, neighbour_metric(apply(space.joined, views)));
    if (!cells.labels.empty()) {
        space.joined = then(space.joined, label_metric(apply(space.joined, views), cells.labels));
    }
    space.turned = principal_axes(unit_columns(apply(space.joined, views)), n_dimensions);
    return space;
}

}  // namespace vasc
