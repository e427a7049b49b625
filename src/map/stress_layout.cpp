// Stress majorisation against a few landmark cells, from the leading components.
#include "map/stress_layout.h"

#include "core/parallel.h"
#include "linalg/product.h"

namespace vasc {
namespace {

constexpr size_t kLandmarks = 192;
constexpr int kLandmarkRounds = 100, kCellRounds = 8;

// Landmarks x points.
Matrix distances(const Matrix& landmarks, const Matrix& points) {
    Matrix squares = times(Matrix(-2 * landmarks.t()), points);
    squares.each_col() += arma::sum(arma::square(landmarks), 0).t();
    squares.each_row() += arma::sum(arma::square(points), 0);
    return arma::sqrt(arma::abs(squares) + 1e-2F);
}

// Moves each point to the mean of the places where each landmark would have it.
Matrix majorise(const Matrix& landmarks, const Matrix& wanted, const Matrix& points) {
    const Matrix ratio = wanted / distances(landmarks, points);
    Matrix moved = points.each_row() % arma::sum(ratio, 0) - times(landmarks, ratio);
    moved.each_col() += arma::sum(landmarks, 1);
    return moved / static_cast<float>(landmarks.n_cols);
}

}  // namespace

Matrix stress_layout(const Matrix& outline, size_t dims) {
    const Matrix known = outline.head_cols(std::min<size_t>(kLandmarks, outline.n_cols));
    Matrix landmarks = known.head_rows(dims), layout = outline.head_rows(dims);
    const Matrix among = distances(known, known);
    for (int i = 0; i < kLandmarkRounds; ++i) landmarks = majorise(landmarks, among, landmarks);
    parallel_ranges(layout.n_cols, 64, [&](Range r) {
        const arma::span cells(r.begin, r.end - 1);
        const Matrix wanted = distances(known, outline.cols(cells));
        for (int i = 0; i < kCellRounds; ++i) {
            layout.cols(cells) = majorise(landmarks, wanted, layout.cols(cells));
        }
    });
    return layout.each_col() - arma::mean(layout, 1);
}

}  // namespace vasc
