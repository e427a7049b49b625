// Only mutual nearest neighbours say how batches differ, so a type that one batch lacks pulls on
// nothing and moves with its batch as a whole.
#include "analysis/batches.h"

#include "core/parallel.h"
#include "core/random.h"
#include "linalg/nearest.h"
#include "linalg/product.h"

namespace vasc {
namespace {

constexpr size_t kNeighbours = 20, kCellsPerLandmark = 25, kMostLandmarks = 40, kReference = 6000;
constexpr int kWholeRounds = 2, kLocalRounds = 4;
// A pair may be this much farther apart (squared) than each is from neighbours in its own batch.
constexpr float kReach = 1.5;
// The pairs that a landmark needs before it trusts its own more than the whole batch's.
constexpr float kPrior = 1;

arma::uvec members(const Indices& batch, size_t b) {
    return arma::find(arma::Col<uint32_t>(batch) == static_cast<uint32_t>(b));
}

// A few rounds of k-means, from random cells.
void place_landmarks(const Matrix& cells, BatchShift& shift) {
    const size_t n = std::clamp<size_t>(cells.n_cols / kCellsPerLandmark, 1, kMostLandmarks);
    Indices order = permutation(cells.n_cols, make_key(0, Purpose::kOrder, 0));
    order.resize(n);
    shift.landmarks = cells.cols(arma::conv_to<arma::uvec>::from(order));
    for (int round = 0; round < 5; ++round) {
        const Nearest home = find_nearest(shift.landmarks, cells, 1);
        for (size_t c = 0; c < n; ++c) {
            const arma::uvec own = arma::find(home.index == static_cast<uint32_t>(c));
            if (!own.empty()) shift.landmarks.col(c) = arma::mean(cells.cols(own), 1);
        }
        shift.width = arma::mean(arma::vectorise(home.distance)) / 4 + 1e-6F;
    }
}

// Landmarks x cells; each column sums to 1.
Matrix blend(const BatchShift& shift, const Matrix& cells) {
    Matrix weight = times(Matrix(shift.landmarks.t()), cells) * 2;
    weight.each_col() -= arma::sum(arma::square(shift.landmarks), 0).t();
    weight.each_row() -= arma::max(weight, 0);
    return arma::normalise(arma::exp(weight / shift.width), 1, 0);
}

Vector own_reach(const Matrix& cells) {
    if (cells.n_cols < 2) return arma::zeros<Vector>(cells.n_cols);
    return arma::mean(find_nearest(cells, kNeighbours).distance, 0).t();
}

struct Pairs {
    Matrix pull;   // for each cell, the sum of its partners
    Vector count;  // and their number
};

template <class Accept>
Pairs pair_up(const Matrix& reference, const Matrix& cells, const Accept& accept) {
    const Nearest there = find_nearest(reference, cells, kNeighbours);
    const Nearest back = find_nearest(cells, reference, kNeighbours);
    Pairs pairs{arma::zeros<Matrix>(arma::size(cells)), arma::zeros<Vector>(cells.n_cols)};
    for (size_t j = 0; j < cells.n_cols; ++j) {
        for (size_t i = 0; i < there.index.n_rows; ++i) {
            const uint32_t other = there.index.at(i, j);
            if (!arma::any(back.index.col(other) == static_cast<uint32_t>(j))) continue;
            if (!accept(j, other, there.distance.at(i, j))) continue;
            pairs.pull.col(j) += reference.col(other);
            ++pairs.count[j];
        }
    }
    return pairs;
}

}  // namespace

BatchShift fit_shift(const Matrix& everything, const Matrix& cells) {
    // Evenly thinned, so that the cost of many batches grows only with their number.
    const size_t stride =
        count_pieces(everything.n_cols, std::max<size_t>(kReference, cells.n_cols));
    const Matrix reference =
        everything.cols(arma::regspace<arma::uvec>(0, stride, everything.n_cols - 1));
    BatchShift shift;
    place_landmarks(cells, shift);
    shift.shifts.zeros(arma::size(shift.landmarks));
    const Matrix weight = blend(shift, cells);
    const Vector reach = own_reach(cells), reference_reach = own_reach(reference);
    for (int round = 0; round < kWholeRounds + kLocalRounds; ++round) {
        // Until the batch has moved as a whole, distance says nothing about a pair.
        const bool local = round >= kWholeRounds;
        const Pairs pairs = pair_up(
            reference, cells + times(shift.shifts, weight), [&](size_t j, size_t other, float gap) {
                return !local || gap < kReach * std::max(reach[j], reference_reach[other]);
            });
        if (!arma::any(pairs.count)) break;
        const Matrix gaps = pairs.pull - cells.each_row() % pairs.count.t();
        const Vector whole = arma::sum(gaps, 1) / arma::accu(pairs.count);
        shift.shifts.each_col() = whole;
        if (!local) continue;
        const float prior = kPrior * kNeighbours;
        shift.shifts = prior * shift.shifts + times_t(gaps, weight);
        shift.shifts.each_row() /= prior + times_t(Matrix(pairs.count.t()), weight);
    }
    return shift;
}

std::vector<BatchShift> fit_shifts(const Matrix& scores, const Indices& batch, size_t n_batches) {
    arma::uvec sizes(n_batches, arma::fill::zeros);
    for (const uint32_t b : batch) ++sizes[b];
    std::vector<BatchShift> shifts(n_batches);
    Matrix merged;
    for (const size_t b : arma::uvec(arma::stable_sort_index(sizes, "descend"))) {
        Matrix cells = scores.cols(members(batch, b));
        if (!merged.empty() && !cells.empty()) {
            shifts[b] = fit_shift(merged, cells);
            cells += times(shifts[b].shifts, blend(shifts[b], cells));
        }
        merged = arma::join_rows(merged, cells);
    }
    return shifts;
}

void apply_shifts(const std::vector<BatchShift>& shifts, const Indices& batch, Matrix& scores) {
    for (size_t b = 0; b < shifts.size(); ++b) {
        const arma::uvec own = members(batch, b);
        if (own.empty() || shifts[b].landmarks.empty()) continue;
        scores.cols(own) += times(shifts[b].shifts, blend(shifts[b], scores.cols(own)));
    }
}

}  // namespace vasc
