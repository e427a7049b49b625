// Removes the effects of numbers measured on each cell from the first layer's scores.
#pragma once

#include "corrections/landmarks.h"

namespace vasc {

struct CovariateEffects {
    Matrix slopes;              // components x covariates, for all cells alike
    Landmarks landmarks;        // among the scores without that part
    std::vector<Matrix> local;  // for each covariate, components x landmarks: the rest of its slope
    VASC_SAVED(slopes, landmarks, local)
};

// Slopes are measured within groups of like cells, so types that differ in a covariate stay apart.
CovariateEffects fit_covariates(const Matrix& scores, const Matrix& covariates);

void remove_covariates(const CovariateEffects& effects, const Matrix& covariates, Matrix& scores);

}  // namespace vasc
