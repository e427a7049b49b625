// The small decompositions, by the equations that define them.
#include "checks.h"
#include "linalg/small_algebra.h"

namespace vasc::harness {
namespace {

void check_eigen(const Matrix& a) {
    const Eigen eigen = eigen_symmetric(a);
    const arma::mat q = wide(eigen.vectors);
    expect_close("eigenvalues", a, q * arma::diagmat(wide(eigen.values).as_col()) * q.t(), 1e-5);
    expect_close("eigenvectors", arma::eye<Matrix>(arma::size(a)), q.t() * q, 1e-5);
    expect_within("eigenvalues' order", !eigen.values.is_sorted("descend"), 0);
}

}  // namespace

void check_algebra(size_t n) {
    const Matrix x(n, n, arma::fill::randn), identity(n, n, arma::fill::eye);
    const Matrix thin = x.head_cols(n / 3 + 1), flat = thin * thin.t();
    const Vector grades = arma::logspace<Vector>(3, -6, n);
    check_eigen(x + x.t());
    check_eigen(flat);
    check_eigen(flat + identity);
    check_eigen((x + x.t()) % (grades * grades.t()));
    check_eigen(arma::diagmat(x.col(0)));
    check_eigen(0 * x);

    const Matrix a = x * x.t() + identity, solution(n, 5, arma::fill::randn);
    expect_close("solution", solve_positive(a, a * solution), wide(solution), 1e-4);
}

}  // namespace vasc::harness
