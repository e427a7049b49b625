#include "corrections/experts.h"

#include "core/parallel.h"

namespace vasc {

bool Experts::fits(size_t n_components, size_t n_covariates) const {
    const size_t k = gate.bias.n_elem;
    const auto per_cluster = [&](const Matrix& x) {
        return arma::size(x) == arma::size(n_components, k);
    };
    return k > 0 && arma::size(gate.weight) == arma::size(k, n_components + n_covariates) &&
           slopes.size() <= n_covariates &&
           std::all_of(slopes.begin(), slopes.end(), per_cluster) &&
           std::all_of(batches.begin(), batches.end(), [&](const BatchEffect& effect) {
               return effect.logits.n_elem == k && per_cluster(effect.moves);
           });
}

Matrix softmax(Matrix logits) {
    parallel_each(logits.n_cols, 256,
                  [&](size_t j) { simd::kernels().softmax(logits.colptr(j), logits.n_rows); });
    return logits;
}

void add_to_columns(const Matrix& values, const Indices& columns, Matrix& x) {
    parallel_each(columns.size(), 256, [&](size_t j) {
        add_scaled(values.colptr(values.n_cols > 1 ? j : 0), 1, x.n_rows, x.colptr(columns[j]));
    });
}

Matrix moves_of(const Experts& experts, const Matrix& scores, const Design& design) {
    Matrix moves(arma::size(scores), arma::fill::zeros);
    if (scores.empty()) return moves;
    Matrix logits = apply(experts.gate, arma::join_cols(scores, design.covariates));
    std::vector<Indices> members;
    for (const BatchEffect& effect : experts.batches) {
        members.push_back(design.cells_of(effect.variable, effect.level));
        add_to_columns(effect.logits, members.back(), logits);
    }
    const Matrix shares = softmax(std::move(logits));
    for (size_t i = 0; i < members.size(); ++i) {
        add_to_columns(times(experts.batches[i].moves, columns_of(shares, members[i])), members[i],
                       moves);
    }
    for (size_t c = 0; c < experts.slopes.size(); ++c) {
        moves += scale_columns(times(experts.slopes[c], shares), row_of(design.covariates, c));
    }
    return moves;
}

}  // namespace vasc
