#include "corrections/design.h"

#include <numeric>

#include "core/sparse.h"

namespace vasc {
namespace {

Indices sorted_columns(const arma::mat& keys) {
    Indices order = first_indices(keys.n_cols);
    std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) {
        return std::lexicographical_compare(keys.begin_col(a), keys.end_col(a), keys.begin_col(b),
                                            keys.end_col(b));
    });
    return order;
}

}  // namespace

Indices Design::variables_in_order() const {
    arma::mat keys(2, batches.n_rows);
    for (size_t v = 0; v < batches.n_rows; ++v) {
        keys.at(0, v) = batches.row(v).max();
        keys.at(1, v) = arma::accu(arma::find(batches.row(v) == batches.at(v, 0)));
    }
    return sorted_columns(keys);
}

Indices Design::covariates_in_order() const {
    if (covariates.empty()) return {};
    return sorted_columns(arma::conv_to<arma::mat>::from(covariates.t()));
}

Design Design::of_cells(const Indices& cells) const {
    Design some{IndexMatrix(batches.n_rows, cells.size()), columns_of(covariates, cells),
                labels.empty() ? labels : elements_of(labels, cells)};
    for (size_t j = 0; j < cells.size() && batches.n_rows > 0; ++j) {
        some.batches.col(j) = batches.col(cells[j]);
    }
    return some;
}

Indices Design::cells_of(size_t variable, size_t level) const {
    Indices cells;
    for (uint32_t j = 0; j < batches.n_cols && variable < batches.n_rows; ++j) {
        if (batches.at(variable, j) == level) cells.push_back(j);
    }
    return cells;
}

Matrix sum_by_label(const Matrix& x, const Indices& labels) {
    Matrix sums(x.n_rows, *std::max_element(labels.begin(), labels.end()) + 1, arma::fill::zeros);
    for (size_t j = 0; j < labels.size(); ++j) {
        if (labels[j] > 0) sums.col(labels[j]) += x.col(j);
    }
    return sums;
}

Design DesignCode::neutral(size_t n_cells) const {
    return {IndexMatrix(n_levels.size(), n_cells, arma::fill::value(UINT32_MAX)),
            arma::zeros<Matrix>(n_covariates, n_cells),
            {}};
}

bool DesignCode::is_sound() const {
    const auto lists_all = [](const Indices& order, size_t n) {
        return order.size() == n &&
               std::is_permutation(order.begin(), order.end(), first_indices(n).begin());
    };
    return lists_all(covariate_order, n_covariates) && lists_all(variable_order, n_levels.size());
}

size_t DesignCode::size() const {
    return std::accumulate(n_levels.begin(), n_levels.end(), n_covariates);
}

void DesignCode::write(const Design& design, size_t cell, float* out) const {
    for (const size_t c : covariate_order) *out++ = design.covariates.at(c, cell);
    for (const size_t v : variable_order) {
        const uint32_t level = design.batches.at(v, cell), n = n_levels[v];
        std::fill_n(out, n, level < n ? 0 : 1 / static_cast<float>(n));
        if (level < n) out[level] = 1;
        out += n;
    }
}

DesignCode code_for(const Design& design) {
    DesignCode code{
        design.covariates.n_rows, {}, design.covariates_in_order(), design.variables_in_order()};
    for (size_t v = 0; v < design.batches.n_rows; ++v) {
        const uint32_t last = design.batches.row(v).max();
        code.n_levels.push_back(last > 0 ? last + 1 : 0);  // one level says nothing
    }
    return code;
}

}  // namespace vasc
