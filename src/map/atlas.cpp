#include "map/atlas.h"

#include "core/parallel.h"
#include "core/sparse.h"

namespace vasc {
namespace {

// Mean shift with the kernel 1 / (1 + d^2), which minimises t-SNE's attraction. The mean alone
// could fall on a group that lies between two others.
void move_to_mode(const Matrix& places, const Vector& weight, float* at) {
    constexpr int kSteps = 8;
    Vector pull = weight;
    for (int step = 0; step <= kSteps; ++step) {
        pull /= arma::accu(pull);
        for (size_t d = 0; d < places.n_cols; ++d) at[d] = arma::dot(pull, places.col(d));
        pull.ones();
        for (size_t d = 0; d < places.n_cols; ++d) pull += arma::square(places.col(d) - at[d]);
        pull = weight / pull;
    }
}

// Franke and Nielson's form of Shepard's weights. They fall to zero at the last neighbour and grow
// without bound at a training cell, so a place changes smoothly with the cell.
Matrix interpolate(const Atlas& atlas, const Matrix& latent) {
    const Nearest near = find_nearest(arma::join_cols(atlas.latent, atlas.handicap),
                                      arma::resize(latent, latent.n_rows + 1, latent.n_cols),
                                      atlas.n_neighbours + 1);
    const size_t k = near.index.n_rows, dims = atlas.map.n_rows;
    Matrix map(dims, latent.n_cols, arma::fill::none);
    parallel_ranges(latent.n_cols, 256, [&](Range cells) {
        Matrix places(k, dims);
        Vector square(k);
        for (size_t j = cells.begin; j < cells.end; ++j) {
            const uint32_t* index = near.index.colptr(j);
            simd::kernels().distances(latent.colptr(j), atlas.latent.memptr(), latent.n_rows, index,
                                      k, square.memptr());
            for (size_t i = 0; i < k; ++i) {
                for (size_t d = 0; d < dims; ++d) places.at(i, d) = atlas.map.at(d, index[i]);
            }
            const Vector margin = near.distance.col(j).max() - near.distance.col(j);
            move_to_mode(
                places,
                arma::pow(arma::normalise((margin + kSameCell) / (square + kSameCell), 1), 4),
                map.colptr(j));
        }
    });
    return map;
}

// Gives each of the `open` cells that is among the `known` its place. Returns the others.
Indices recall(const Matrix& known, const Matrix& places, const Matrix& latent, Indices open,
               Matrix& map) {
    // Sorted by the first coordinate, so that only a few need to be compared.
    std::vector<std::pair<float, uint32_t>> sorted;
    for (uint32_t i = 0; i < known.n_cols; ++i) {
        if (std::isfinite(known.at(0, i))) sorted.emplace_back(known.at(0, i), i);
    }
    std::sort(sorted.begin(), sorted.end());
    const auto found = [&](uint32_t j) {
        const float first = latent.at(0, j), slack = std::sqrt(kSameCell);
        auto at = std::lower_bound(sorted.begin(), sorted.end(), std::pair{first - slack, 0U});
        float best = kSameCell;
        for (; at != sorted.end() && at->first <= first + slack && best > 0; ++at) {
            float square = 0;
            simd::kernels().distances(latent.colptr(j), known.memptr(), known.n_rows, &at->second,
                                      1, &square);
            if (!(square < best)) continue;
            best = square;
            map.col(j) = places.col(at->second);
        }
        return best < kSameCell;
    };
    open.erase(std::remove_if(open.begin(), open.end(), found), open.end());
    return open;
}

}  // namespace

Matrix hub_handicaps(const IndexMatrix& near, const Matrix& latent, const Matrix& as_new) {
    Matrix squares(arma::size(near), arma::fill::none);
    parallel_each(near.n_cols, 256, [&](size_t j) {
        simd::kernels().distances(latent.colptr(j), as_new.memptr(), latent.n_rows, near.colptr(j),
                                  near.n_rows, squares.colptr(j));
    });
    const Matrix sparseness = arma::mean(squares, 0);
    return arma::sqrt(sparseness.max() - sparseness);
}

Matrix place_on_map(const Atlas& atlas, const Matrix& latent) {
    if (atlas.map.empty()) return latent;
    Matrix map(atlas.map.n_rows, latent.n_cols, arma::fill::none);
    Indices open = recall(atlas.latent, atlas.map, latent, first_indices(latent.n_cols), map);
    open = recall(atlas.other_latent, atlas.other_map, latent, open, map);
    if (open.empty()) return map;
    map.cols(arma::conv_to<arma::uvec>::from(open)) = interpolate(atlas, columns_of(latent, open));
    return map;
}

}  // namespace vasc
