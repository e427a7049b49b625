#include "corrections/depth.h"

#include "core/parallel.h"
#include "linalg/clusters.h"
#include "linalg/small_algebra.h"

namespace vasc {
namespace {

constexpr size_t kDepths = 8, kMostKinds = 12, kCellsPerKind = 30;
constexpr float kShallowest = 1.0F / 20, kDeepest = 4;  // beside the median depth, at least
constexpr float kRidge = 0.002F;                        // as a share of the scores' variance
constexpr float kLeastLogShare = -18, kStepsPerUnit = 8;

// Cells are grouped without their overall trend with depth, or the groups would follow it.
Clusters kinds_of(const Matrix& scores, const Vector& molecules) {
    Vector depth = arma::log(molecules);
    depth = arma::normalise(depth - arma::mean(depth));
    const Matrix level = scores - times(Matrix(times(scores, depth)), Matrix(depth.t()));
    return find_clusters(unit_columns(level),
                         std::clamp<size_t>(scores.n_cols / kCellsPerKind, 1, kMostKinds));
}

// Genes x kinds: each pooled share, as a place on the grid of log shares.
Matrix grid_places(const Sparse& counts, const Clusters& kinds, const Vector& molecules) {
    Vector totals(kinds.sizes.n_elem, arma::fill::zeros);
    for (size_t j = 0; j < molecules.n_elem; ++j) totals[kinds.home[j]] += molecules[j];
    Matrix places(counts.n_cols(), totals.n_elem, arma::fill::none);
    parallel_each(counts.n_cols(), 256, [&](size_t gene) {
        const simd::Entries e = counts.column(gene);
        float pooled[kMostKinds] = {};
        for (size_t i = 0; i < e.size; ++i) pooled[kinds.home[e.index[i]]] += e.value[i];
        for (size_t k = 0; k < totals.n_elem; ++k) {
            const float log_share =
                pooled[k] > 0 ? std::log(pooled[k] / totals[k]) : kLeastLogShare;
            places.at(gene, k) =
                (std::clamp(log_share, kLeastLogShare, 0.0F) - kLeastLogShare) * kStepsPerUnit;
        }
    });
    return places;
}

// For each share on the grid, the mean and the mean square of the log value in a cell of this size.
GeneMoments poisson_moments(double molecules, double depth) {
    constexpr double kNearlyExact = 20;
    const auto n = static_cast<size_t>(-kLeastLogShare * kStepsPerUnit) + 2;
    const arma::vec values =
        arma::log2(1 + arma::regspace(0, 3 * kNearlyExact) * depth / molecules);
    GeneMoments out{arma::zeros<Vector>(n), arma::zeros<Vector>(n)};
    for (size_t i = 1; i < n; ++i) {
        const double share = std::exp(kLeastLogShare + static_cast<double>(i) / kStepsPerUnit);
        const double rate = molecules * share;
        double mean = std::log2(1 + share * depth), square = mean * mean;
        if (rate < kNearlyExact) {
            double chance = std::exp(-rate);
            mean = square = 0;
            for (size_t count = 1; count < values.n_elem; ++count) {
                chance *= rate / static_cast<double>(count);
                mean += chance * values[count];
                square += chance * values[count] * values[count];
            }
        }
        out.mean[i] = static_cast<float>(mean);
        out.square[i] = static_cast<float>(square);
    }
    return out;
}

// Components x kinds.
Matrix expected_scores(const FirstLayer& first, const Matrix& places, const GeneMoments& table) {
    Matrix means(arma::size(places), arma::fill::none);
    Vector scale(places.n_cols);
    for (size_t k = 0; k < places.n_cols; ++k) {
        float length = 1e-20F;
        for (size_t gene = 0; gene < places.n_rows; ++gene) {
            const auto i = static_cast<int>(places.at(gene, k));
            const float along = places.at(gene, k) - static_cast<float>(i);
            const auto look_up = [&](const Vector& x) { return x[i] + along * (x[i + 1] - x[i]); };
            means.at(gene, k) = look_up(table.mean);
            length += look_up(table.square) * first.gene_scale[gene] * first.gene_scale[gene];
        }
        scale[k] = 1 / std::sqrt(length);
    }
    Matrix scores =
        scale_columns(times(first.layer.weight, means), scale).head_rows(first.n_outputs());
    return scores.each_col() + first.layer.bias;
}

// Ridge regression of the kinds' changes on where they start.
Affine change_between(const Matrix& from, const Matrix& to, const Vector& share, float ridge) {
    const Matrix change = to - from;
    const Vector centre = times(from, share), mean_change = times(change, share);
    const Matrix x = scale_columns(from.each_col() - centre, arma::sqrt(share));
    const Matrix y = scale_columns(change.each_col() - mean_change, arma::sqrt(share));
    Matrix gram = times(Matrix(x.t()), x);
    gram.diag() += ridge;
    const Matrix weight = times(y, solve_positive(gram, x.t()));
    return {weight, mean_change - times(weight, centre)};
}

}  // namespace

DepthCorrection fit_depth_correction(const FirstLayer& first, const Sparse& counts,
                                     const Matrix& scores, const Vector& molecules, float depth) {
    const Clusters kinds = kinds_of(scores, molecules);
    const Matrix places = grid_places(counts, kinds, molecules);
    const float typical = arma::median(molecules);
    DepthCorrection out{
        arma::linspace<Vector>(std::log(std::min(molecules.min(), kShallowest * typical)),
                               std::log(std::max(molecules.max(), kDeepest * typical)), kDepths),
        std::vector<Affine>(kDepths)};
    std::vector<Matrix> expected(kDepths + 1);
    parallel_for(kDepths + 1, [&](size_t i) {
        const float size = i < kDepths ? std::exp(out.log_molecules[i]) : typical;
        expected[i] = expected_scores(first, places, poisson_moments(size, depth));
    });
    const float ridge = kRidge * arma::accu(arma::square(scores)) / scores.n_cols;
    parallel_for(kDepths, [&](size_t i) {
        out.changes[i] =
            change_between(expected[i], expected.back(), arma::normalise(kinds.sizes, 1), ridge);
    });
    return out;
}

void correct_depth(const DepthCorrection& correction, const Vector& molecules, Matrix& scores) {
    const Vector& knots = correction.log_molecules;
    if (knots.empty()) return;
    const size_t n = scores.n_rows, last = knots.n_elem - 1;
    const Indices all = first_indices(n);
    parallel_ranges(scores.n_cols, 128, [&](Range cells) {
        Vector given(n), change(n);
        for (size_t j = cells.begin; j < cells.end; ++j) {
            const float along = (std::log(molecules[j]) - knots[0]) / (knots[last] - knots[0]);
            const float at = (along > 0 ? std::min(along, 1.0F) : 0) * static_cast<float>(last);
            const size_t below = std::min(static_cast<size_t>(at), last - 1);
            given = scores.col(j);
            for (const size_t knot : {below, below + 1}) {
                const Affine& map = correction.changes[knot];
                change = map.bias;
                simd::kernels().gather({all.data(), given.memptr(), n}, map.weight.memptr(), n,
                                       change.memptr());
                add_scaled(change.memptr(), 1 - std::abs(at - static_cast<float>(knot)), n,
                           scores.colptr(j));
            }
        }
    });
}

}  // namespace vasc
