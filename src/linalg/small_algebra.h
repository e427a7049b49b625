// Decompositions of matrices with some dozens of rows. LAPACK is avoided, since its threads would
// ignore the user's count and its results depend on them.
#pragma once

#include "core/matrix.h"

namespace vasc {

struct Eigen {
    Vector values;   // decreasing
    Matrix vectors;  // in columns
};

Eigen eigen_symmetric(const Matrix& a);

// The solution of a x = b, for a symmetric and positive definite.
Matrix solve_positive(const Matrix& a, const Matrix& b);

// Makes the rows of a wide matrix orthonormal, and returns the length that each had apart from
// the rows before it. Rows that depend on earlier ones come out near zero.
arma::vec orthonormalise_rows(Matrix& x);

}  // namespace vasc
