#include "corrections/covariates.h"

#include "linalg/product.h"
#include "linalg/small_algebra.h"

namespace vasc {
namespace {

constexpr size_t kCellsPerGroup = 100, kMostGroups = 20;
constexpr int kRounds = 3;
constexpr float kPriorCells = 5;  // the weight of the common slope in a group's own

// Sums of products about each group's means.
struct Products {
    Matrix among, with_scores;  // covariates x covariates, and covariates x components
};

Products products_in(const Matrix& scores, const Matrix& covariates, const Vector& weight) {
    const Vector mean = times(covariates, Vector(arma::normalise(weight, 1)));
    const Matrix centred = covariates.each_col() - mean, weighted = scale_columns(centred, weight);
    return {times_t(weighted, centred), times_t(weighted, scores)};
}

Matrix ridge_slopes(Products p, const Matrix& prior, float strength) {
    p.among.diag() += strength;
    return solve_positive(p.among, p.with_scores + strength * prior.t()).t();
}

}  // namespace

CovariateEffects fit_covariates(const Matrix& scores, const Matrix& covariates) {
    const size_t n = scores.n_cols;
    const Matrix none(scores.n_rows, covariates.n_rows, arma::fill::zeros);
    CovariateEffects out;
    out.slopes = ridge_slopes(products_in(scores, covariates, arma::ones<Vector>(n)), none, 1);
    std::vector<Products> groups;
    for (int round = 0; round < kRounds; ++round) {
        const Matrix level = scores - times(out.slopes, covariates);
        out.landmarks = landmarks_at(find_clusters(
            level, std::clamp<size_t>(n / kCellsPerGroup, std::min<size_t>(3, n), kMostGroups)));
        const Matrix weight = blend(out.landmarks, level).t();
        groups.clear();
        Products all{0 * times_t(covariates, covariates), none.t()};
        for (size_t g = 0; g < weight.n_cols; ++g) {
            groups.push_back(products_in(scores, covariates, weight.col(g)));
            all.among += groups.back().among;
            all.with_scores += groups.back().with_scores;
        }
        if (round + 1 < kRounds) out.slopes = ridge_slopes(all, none, 1);
    }
    out.local.assign(covariates.n_rows, Matrix(scores.n_rows, groups.size()));
    for (size_t g = 0; g < groups.size(); ++g) {
        const Matrix rest = ridge_slopes(groups[g], out.slopes, kPriorCells) - out.slopes;
        for (size_t c = 0; c < rest.n_cols; ++c) out.local[c].col(g) = rest.col(c);
    }
    return out;
}

void remove_covariates(const CovariateEffects& effects, const Matrix& covariates, Matrix& scores) {
    if (effects.local.empty() || scores.empty()) return;
    scores -= times(effects.slopes, covariates);
    const Matrix weight = blend(effects.landmarks, scores);
    for (size_t c = 0; c < effects.local.size(); ++c) {
        scores -= scale_columns(times(effects.local[c], weight), covariates.row(c).t());
    }
}

}  // namespace vasc
