#include "model/latent_space.h"

#include "linalg/pca.h"
#include "linalg/small_algebra.h"

namespace vasc {
namespace {

// The leading directions of the hidden layer, by how much they change the decoded counts.
Affine decoded_view(const Matrix& gene_weights, const Vector& information, const Matrix& hidden,
                    size_t rank) {
    const Matrix weighted = scale_columns(gene_weights, arma::sqrt(information));
    const Eigen metric = eigen_symmetric(times_t(weighted, weighted));
    const Matrix root = scale_columns(metric.vectors, arma::sqrt(arma::abs(metric.values))).t();
    const Affine axes = principal_axes(times(root, hidden), rank);
    return {times(axes.weight, root), axes.bias};
}

// Each component is shrunk by its share of noise, which the narrowest ones show. What is left is
// brought closer to one width, since a rare type makes a narrow component.
Affine scored_view(const Matrix& scores, float evening) {
    constexpr float kLeastWidth = 1e-4F;  // of the widest; narrower ones are rounding error
    const Affine axes = principal_axes(scores, scores.n_rows);
    Vector variance = arma::mean(arma::square(apply(axes, scores)), 1);
    variance += kLeastWidth * variance.max() + 1e-20F;
    const float noise = std::min(variance[variance.n_elem * 9 / 10], variance.max() / 2);
    const Vector kept =
        arma::sqrt(arma::clamp(1 - noise / variance, 0, 1)) % arma::pow(variance, -evening);
    return {axes.weight.each_col() % kept, axes.bias % kept};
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
    space.decoded = decoded_view(gene_weights, information, hidden, options.n_dimensions);
    space.scored = scored_view(scores, options.evening);
    space.scored_weight = options.scored_weight;
    const Matrix views = both_views(space, hidden, scores);
    space.joined = principal_axes(views, options.n_dimensions);
    space.turned = principal_axes(unit_columns(apply(space.joined, views)), options.n_dimensions);
    return space;
}

}  // namespace vasc
