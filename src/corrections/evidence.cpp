#include "corrections/evidence.h"

#include "core/sparse.h"
#include "corrections/experts.h"
#include "linalg/small_algebra.h"

namespace vasc {
namespace {

Matrix covariance(const Matrix& x) {
    const Matrix centred = x.each_col() - arma::mean(x, 1);
    return times_t(centred, centred) / static_cast<float>(x.n_cols);
}

// For each label, the root of the variance that it explains in a batch beyond what chance would.
Vector explained_by(const Indices& labels, size_t n_labels, const Matrix& cells, float variance) {
    Matrix sums(cells.n_rows, n_labels, arma::fill::zeros);
    Vector sizes(n_labels, arma::fill::zeros);
    const Vector centre = arma::mean(cells, 1);
    for (size_t j = 0; j < labels.size(); ++j) {
        if (labels[j] == 0) continue;
        sums.col(labels[j]) += cells.col(j) - centre;
        ++sizes[labels[j]];
    }
    const Vector squares = arma::sum(arma::square(sums), 0).t() / (sizes + 1e-6F);
    return arma::sqrt(arma::clamp(squares - variance, 0, INFINITY) / (arma::accu(sizes) + 1));
}

}  // namespace

Indices link_batches(const Batches& batches, const std::vector<Indices>& labels, const MixtureOptions& options) {
    const size_t n = batches.size(), d = batches[0].n_rows;
    Matrix means(d, n), shapes(n, d * d);
    Vector variance(n);
    for (size_t b = 0; b < n; ++b) {
        means.col(b) = arma::mean(batches[b], 1);
        Matrix shape = covariance(batches[b]);
        variance[b] = arma::trace(shape);
        // Noise is alike in all directions, and is no evidence.
        shape.diag() -= variance[b] / static_cast<float>(d);
        shapes.row(b) = arma::vectorise(shape).t();
    }
    Matrix shared = arma::sqrt(arma::clamp(times_t(shapes, shapes), 0, INFINITY));
    if (!labels.empty()) {
        size_t n_labels = 1;
        for (const Indices& own : labels) {
            for (const size_t label : own) n_labels = std::max(n_labels, label + 1);
        }
        Matrix explained(n, n_labels);
        for (size_t b = 0; b < n; ++b) {
            explained.row(b) = explained_by(labels[b], n_labels, batches[b], variance[b]).t();
        }
        shared = arma::max(shared, times_t(explained, explained));
    }
    arma::Col<uint32_t> first(first_indices(n));
    for (size_t b = 1; b < n && options.strength > 0; ++b) {
        for (size_t a = 0; a < b; ++a) {
            const float bound = std::max(options.small_gap * (variance[a] + variance[b]) / 2,
                                         options.gap_per_shared * shared.at(a, b));
            if (first[a] == first[b] ||
                arma::accu(arma::square(means.col(a) - means.col(b))) > options.strength * bound) {
                continue;
            }
            const uint32_t kept = std::min(first[a], first[b]),
                           other = std::max(first[a], first[b]);
            first.replace(other, kept);
        }
    }
    return {first.begin(), first.end()};
}

// Mirror descent on the weights. Stopping early keeps them from resting on a few odd cells.
Matrix least_shifts(const Batches& batches, size_t rounds) {
    const size_t n = batches.size(), d = batches[0].n_rows;
    Vector share(n);
    for (size_t b = 0; b < n; ++b) share[b] = static_cast<float>(batches[b].n_cols);
    share = arma::normalise(share, 1);
    std::vector<Matrix> log_weights;
    Matrix within(d, d, arma::fill::zeros), shifts(d, n);
    for (size_t b = 0; b < n; ++b) {
        log_weights.emplace_back(batches[b].n_cols, 1, arma::fill::zeros);
        within += share[b] * covariance(batches[b]);
    }
    const float rate = 1 / (eigen_symmetric(within).values[0] + 1e-6F);
    for (size_t round = 0; round < rounds; ++round) {
        for (size_t b = 0; b < n; ++b) shifts.col(b) = times(batches[b], softmax(log_weights[b]));
        shifts.each_col() -= Vector(times(shifts, share));
        for (size_t b = 0; b < n; ++b) {
            log_weights[b] -= rate * times(Matrix(shifts.col(b).t()), batches[b]).t();
        }
    }
    return shifts;
}

}  // namespace vasc
