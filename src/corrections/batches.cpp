#include "corrections/batches.h"

#include "linalg/product.h"
#include "linalg/small_algebra.h"

namespace vasc {
namespace {

std::vector<Indices> members(const Indices& batch, size_t n_batches) {
    std::vector<Indices> cells(n_batches);
    for (size_t j = 0; j < batch.size(); ++j) {
        if (batch[j] < n_batches) cells[batch[j]].push_back(static_cast<uint32_t>(j));
    }
    return cells;
}

Matrix shifted(const BatchShift& shift, const Matrix& cells) {
    if (shift.moves.empty()) return cells;
    return cells + times(shift.moves, blend(shift.landmarks, cells));
}

Matrix covariance(const Matrix& x) {
    const Matrix centred = x.each_col() - arma::mean(x, 1);
    return times_t(centred, centred) / static_cast<float>(x.n_cols);
}

// Keeps of each direction about the share of its variance that was not due to the batches.
Matrix narrowing_for(const Matrix& moves, const Matrix& merged) {
    constexpr float kStrength = 2, kFloor = 0.5F;  // the second as a share of the mean variance
    Matrix left = covariance(merged);
    left.diag() += kFloor * arma::mean(left.diag()) + 1e-12F;
    return solve_positive(left + kStrength * covariance(moves), left).t();
}

}  // namespace

BatchCorrection fit_batches(const Matrix& scores, const Indices& batch) {
    const std::vector<Indices> cells =
        members(batch, *std::max_element(batch.begin(), batch.end()) + 1);
    Indices by_size = first_indices(cells.size());
    std::stable_sort(by_size.begin(), by_size.end(),
                     [&](size_t a, size_t b) { return cells[a].size() > cells[b].size(); });
    BatchCorrection out{std::vector<BatchShift>(cells.size()), {}};
    Matrix before(arma::size(scores), arma::fill::none),
        after(arma::size(scores), arma::fill::none);
    size_t done = 0;
    for (const size_t b : by_size) {
        if (cells[b].empty()) continue;
        const Matrix own = columns_of(scores, cells[b]);
        const Matrix merged(after.memptr(), after.n_rows, done, false, true);
        if (done > 0) out.shifts[b] = align(merged, own).shift;
        const arma::span place(done, done + own.n_cols - 1);
        before.cols(place) = own;
        after.cols(place) = shifted(out.shifts[b], own);
        done += own.n_cols;
    }
    if (cells.size() > 1) out.narrowing = narrowing_for(after - before, after);
    return out;
}

void correct_batches(const BatchCorrection& correction, const Indices& batch, Matrix& scores) {
    const std::vector<Indices> cells = members(batch, correction.shifts.size());
    for (size_t b = 0; b < cells.size(); ++b) {
        if (cells[b].empty()) continue;
        scores.cols(arma::conv_to<arma::uvec>::from(cells[b])) =
            shifted(correction.shifts[b], columns_of(scores, cells[b]));
    }
    if (!correction.narrowing.empty()) scores = times(correction.narrowing, scores);
}

}  // namespace vasc
