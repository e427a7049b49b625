#include "model/latent_space.h"

#include "linalg/nearest.h"
#include "linalg/pca.h"
#include "linalg/small_algebra.h"

namespace vasc {
namespace {

Affine scale_rows(const Affine& map, const Vector& scale) {
    return {map.weight.each_col() % scale, map.bias % scale};
}

// Those far below the widest are rounding error, and are raised to a floor.
Vector variances(const Affine& axes, const Matrix& points) {
    constexpr float kLeast = 1e-4F;
    const Vector variance = arma::mean(arma::square(apply(axes, points)), 1);
    return variance + kLeast * variance.max() + 1e-20F;
}

// The leading directions of the hidden layer, by how much they change the decoded counts.
Affine decoded_view(const Matrix& gene_weights, const Vector& information, const Matrix& hidden,
                    const SpaceOptions& options) {
    const Matrix weighted = scale_columns(gene_weights, arma::sqrt(information));
    const Eigen metric = eigen_symmetric(times_t(weighted, weighted));
    const Matrix root = scale_columns(metric.vectors, arma::sqrt(arma::abs(metric.values))).t();
    const Affine axes = principal_axes(times(root, hidden), options.n_dimensions);
    const Affine view{times(axes.weight, root), axes.bias};
    return scale_rows(view, arma::pow(variances(view, hidden), -options.evening));
}

// Each component is shrunk by some of its share of noise, which the narrowest ones show.
Affine scored_view(const Matrix& scores, const SpaceOptions& options) {
    const Affine axes = principal_axes(scores, scores.n_rows);
    const Vector variance = variances(axes, scores);
    const float noise = options.noise_share * variance[variance.n_elem * 9 / 10];
    return scale_rows(axes, arma::sqrt(arma::clamp(1 - noise / variance, 0, 1)) %
                                arma::pow(variance, -options.evening));
}

// Narrows the directions in which neighbours differ most. Clustering cuts a type along them, and
// they hide the narrow directions that set a rare type apart.
Matrix whitening(const Matrix& points, float power) {
    constexpr size_t kMostCells = 2000, kNeighbours = 15, kCellsPerNeighbour = 6, kStride = 3;
    constexpr float kFloor = 0.1F;      // of the mean variance between neighbours
    constexpr float kRounding = 1e-5F;  // all that copies of a cell differ by
    const Matrix some = unit_columns(points.head_cols(std::min<size_t>(kMostCells, points.n_cols)));
    const size_t k = std::clamp<size_t>(some.n_cols / kCellsPerNeighbour, 1, kNeighbours);
    const IndexMatrix near = find_nearest(some, k).index;
    Matrix scatter(some.n_rows, some.n_rows, arma::fill::zeros);
    for (size_t rank = 0; rank < k; rank += kStride) {
        const Matrix steps = some - some.cols(arma::conv_to<arma::uvec>::from(near.row(rank)));
        scatter += times_t(steps, steps) / static_cast<float>(some.n_cols);
    }
    // Among few cells, neighbours are often of other types, and their differences are no noise.
    constexpr float kHalfTrusted = 300;
    power /= 1 + std::pow(kHalfTrusted / static_cast<float>(some.n_cols), 2.0F);
    const Eigen eigen = eigen_symmetric(scatter);
    const Vector width = eigen.values + kFloor * arma::mean(eigen.values) + kRounding;
    return scale_columns(eigen.vectors, arma::pow(width, -power)).t();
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
                             const Matrix& hidden, const Matrix& scores,
                             const SpaceOptions& options) {
    LatentSpace space;
    space.decoded = decoded_view(gene_weights, information, hidden, options);
    space.scored = scored_view(scores, options);
    space.scored_weight = options.scored_weight;
    const Matrix views = both_views(space, hidden, scores);
    const Affine axes = principal_axes(views, options.n_dimensions);
    const Matrix white = whitening(apply(axes, views), options.whitening);
    space.joined = {times(white, axes.weight), times(white, axes.bias)};
    space.turned = principal_axes(unit_columns(apply(space.joined, views)), options.n_dimensions);
    return space;
}

}  // namespace vasc
