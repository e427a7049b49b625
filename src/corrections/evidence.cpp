#include "corrections/evidence.h"

#include "corrections/experts.h"
#include "linalg/small_algebra.h"

namespace vasc {
namespace {

Matrix centred(const Matrix& x) { return x.each_col() - arma::mean(x, 1); }

Matrix covariance(const Matrix& x) { return times_t(centred(x), centred(x)) / x.n_cols; }

// For each label, the root of the variance that it explains in a batch beyond what chance would.
arma::frowvec explained_by(const Indices& labels, const Matrix& cells, float variance) {
    const Matrix sizes = sum_by_label(arma::ones<Matrix>(1, cells.n_cols), labels);
    const Matrix squares = arma::sum(arma::square(sum_by_label(centred(cells), labels)), 0);
    return arma::sqrt(arma::clamp(squares / (sizes + 1e-6F) - variance, 0, INFINITY) /
                      (arma::accu(sizes) + 1));
}

}  // namespace

Vector shares_of(const std::vector<Batch>& batches) {
    Vector sizes(batches.size());
    for (size_t b = 0; b < sizes.n_elem; ++b)
        sizes[b] = static_cast<float>(batches[b].cells.size());
    return arma::normalise(sizes, 1);
}

Indices link_batches(const std::vector<Batch>& batches, const Indices& labels,
                     const MixtureOptions& options) {
    const size_t n = batches.size(), d = batches[0].scores.n_rows;
    const size_t n_labels =
        labels.empty() ? 1 : *std::max_element(labels.begin(), labels.end()) + 1;
    Matrix means(d, n), shapes(n, d * d), explained(n, n_labels, arma::fill::zeros);
    Vector variance(n);
    for (size_t b = 0; b < n; ++b) {
        const Matrix& scores = batches[b].scores;
        means.col(b) = arma::mean(scores, 1);
        Matrix shape = covariance(scores);
        variance[b] = arma::trace(shape);
        // Noise is alike in all directions, and is no evidence.
        shape.diag() -= variance[b] / static_cast<float>(d);
        shapes.row(b) = arma::vectorise(shape).t();
        if (labels.empty()) continue;
        const auto own = explained_by(elements_of(labels, batches[b].cells), scores, variance[b]);
        explained.row(b).head(own.n_elem) = own;
    }
    const Matrix shared = arma::max(arma::sqrt(arma::clamp(times_t(shapes, shapes), 0, INFINITY)),
                                    times_t(explained, explained));
    arma::Col<uint32_t> first(first_indices(n));
    for (size_t b = 1; b < n && options.strength > 0; ++b) {
        for (size_t a = 0; a < b; ++a) {
            const float gap = arma::accu(arma::square(means.col(a) - means.col(b)));
            const float bound = std::max(options.small_gap * (variance[a] + variance[b]) / 2,
                                         options.gap_per_shared * shared.at(a, b));
            const uint32_t low = std::min(first[a], first[b]), high = std::max(first[a], first[b]);
            if (low != high && gap <= options.strength * bound) first.replace(high, low);
        }
    }
    return {first.begin(), first.end()};
}

// Mirror descent on the weights. Stopping early keeps them from resting on a few odd cells.
Matrix least_shifts(const std::vector<Batch>& batches, size_t rounds) {
    const size_t n = batches.size(), d = batches[0].scores.n_rows;
    const Vector share = shares_of(batches);
    std::vector<Matrix> log_weights;
    Matrix within(d, d, arma::fill::zeros), shifts(d, n);
    for (size_t b = 0; b < n; ++b) {
        log_weights.emplace_back(batches[b].cells.size(), 1, arma::fill::zeros);
        within += share[b] * covariance(batches[b].scores);
    }
    const float rate = 1 / (eigen_symmetric(within).values[0] + 1e-6F);
    for (size_t round = 0; round < rounds; ++round) {
        for (size_t b = 0; b < n; ++b) {
            shifts.col(b) = times(batches[b].scores, softmax(log_weights[b]));
        }
        shifts.each_col() -= Vector(times(shifts, share));
        for (size_t b = 0; b < n; ++b) {
            const Matrix gap = shifts.col(b).t() / (1 - share[b]);
            log_weights[b] -= rate / 2 * times(gap, batches[b].scores).t();
        }
    }
    return shifts;
}

}  // namespace vasc
