#include "labels/matching.h"

namespace vasc {
namespace {

constexpr float kTiny = 1e-12F;
// Matches settle in a few rounds. This only ends a cycle.
constexpr int kMostRounds = 10;

Matrix positive(const Matrix& x) { return arma::clamp(x, 0, INFINITY); }

// `squares` are squared distances, and the result runs from 0 for one type to 1 for two.
Matrix unlikeness(const Matrix& squares, float usual) { return arma::clamp(squares / usual, 0, 1); }

// Weights that sum to about 1 in each type, however many its groups and cells. A type of one group
// has about a half, or a few odd cells, such as platelets, would set the scale for all.
Vector once_per_type(const Matrix& unlike, const Vector& sizes) {
    return sizes / (Vector(times(1 - unlike, sizes)) + arma::mean(sizes));
}

// Groups x groups: the weight of each row's group in the lab effect of each column's. A group's lab
// is the mean rest of the groups of other types, since a novel type would explain itself away. With
// less than one other type, it is shrunk toward none.
Matrix lending(const Matrix& unlike, const Vector& sizes) {
    const Matrix weight = unlike.each_col() % once_per_type(unlike, sizes);
    return scale_columns(weight, 1 / arma::clamp(arma::sum(weight, 0).t(), 1, INFINITY));
}

}  // namespace

Matcher::Matcher(const States& states, const NoveltyOptions& options)
    : options_(options),
      logs_(logs_of(states.shares)),
      constancy_(arma::normalise(arma::square(arma::min(logs_, 1)), 1)) {
    // At first all states count alike. The commonest type would then be the mean, and have no
    // markers.
    const Vector alike(logs_.n_cols, arma::fill::ones);
    weigh_genes(alike);
    weigh_genes(once_per_type(unlikeness(between_, usual_between_), alike));
    standard_ = standardised(logs_).t();
}

// A gene weighs by its dispersion over the states.
void Matcher::weigh_genes(const Vector& counts) {
    const Vector shares = arma::normalise(counts, 1);
    mean_ = times(logs_, shares);
    weight_ = Vector(times(arma::square(logs_.each_col() - mean_), shares)) / (1 + mean_) + kTiny;
    between_ = squared_distances(logs_);
    usual_between_ = arma::dot(shares, Vector(times(between_, shares))) + kTiny;
}

Matrix Matcher::logs_of(const Matrix& shares) const {
    Matrix logs = shares / options_.pseudo_share;
    simd::kernels().log2p1(logs.memptr(), logs.n_elem);
    return logs * std::log(2.0F);
}

// The product of two of these columns is a weighted correlation.
Matrix Matcher::standardised(const Matrix& logs) const {
    Matrix centred = logs.each_row() - times(Matrix(weight_.t()), logs) / arma::accu(weight_);
    return unit_columns(centred.each_col() % arma::sqrt(weight_));
}

// The square lets a few strong markers outweigh many slight changes.
Matrix Matcher::markers_of(const Matrix& logs) const {
    Matrix raised = arma::square(positive(logs.each_col() - mean_));
    return unit_columns(raised.each_col() % arma::sqrt(weight_));
}

Matrix Matcher::squared_distances(const Matrix& logs) const {
    Matrix x = logs.each_col() - arma::mean(logs, 1);
    x.each_col() %= arma::sqrt(weight_);
    Matrix squares = -2 * times(x.t(), x);
    const Vector own = squares.diag() / -2;
    squares.each_col() += own;
    squares.each_row() += own.t();
    return positive(squares);
}

// A lab's effect on a gene may or may not reach a type: ambient insulin does not show in beta
// cells. So anything from none of it to all of it is allowed for.
Matrix Matcher::beyond_chance_and_lab(const Pooled& groups, const Matrix& expected,
                                      const Matrix& lab) const {
    const Matrix chance = options_.standard_errors * groups.error;
    return positive(logs_of(positive(groups.mean - chance)) - expected - positive(lab)) -
           positive(expected - positive(-lab) - logs_of(groups.mean + chance));
}

Matches Matcher::match(const Pooled& groups) const {
    const Matrix logs = logs_of(groups.mean), apart = squared_distances(logs);
    Matrix lab(arma::size(logs), arma::fill::zeros), misfit, expected, lent;
    arma::uvec best;
    for (int round = 0; round < kMostRounds; ++round) {
        // A lab that lowers a gene cannot be undone where a group has none of it.
        misfit = positive(1 - times(standard_, standardised(logs - arma::max(lab, -logs))));
        const arma::uvec found = arma::index_min(misfit, 0).t();
        if (round > 0 && arma::all(found == best)) break;
        best = found;
        expected = logs_.cols(best);
        // Two groups are of two types if they differ, and their states do too.
        const Matrix least = arma::min(apart, Matrix(between_(best, best)));
        lent = lending(unlikeness(least, usual_between_), groups.sizes);
        lab = times(logs - expected, lent);
    }
    const Matrix seen = expected + beyond_chance_and_lab(groups, expected, lab);
    // For unit vectors, this is one less their cosine. It is also 0 where neither has markers.
    const Vector unshared =
        arma::sum(arma::square(markers_of(seen) - markers_of(expected)), 0).t() / 2;
    const Vector distance = -arma::log(arma::clamp(1 - unshared, kTiny, 1));
    // Genes that all states have show the size of the lab's effect, whatever the batch's types.
    const Vector shift = times(logs - expected, Vector(arma::normalise(groups.sizes, 1)));
    const float variance = arma::dot(constancy_, arma::square(shift));
    const float tolerance = options_.tolerance + options_.lab_tolerance * variance;
    // Unless other types that match well show the lab's effect, another tissue could pass for
    // another lab. Then the whole profiles must agree too.
    const Vector left = positive(1 - arma::sum(standardised(seen) % standardised(expected), 0).t());
    const Vector whole = arma::sqrt(left * arma::dot(left, arma::normalise(groups.sizes, 1))) %
                         positive(1 - times(Matrix(lent.t()), Vector(1 - unshared)));
    return {misfit, kNovel * arma::max(distance / tolerance, whole / options_.most_misfit)};
}

}  // namespace vasc
