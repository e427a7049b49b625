// All that is taken out of the first layer's scores before the encoder reads them, in this order.
#pragma once

#include "corrections/batches.h"
#include "corrections/covariates.h"
#include "corrections/depth.h"
#include "corrections/design.h"

namespace vasc {

struct Corrections {
    DepthCorrection depth;
    CovariateEffects covariates;
    std::vector<BatchCorrection> batches;  // for each variable
    VASC_SAVED(depth, covariates, batches)
};

// Fits those of the design, and applies them to `scores`.
void fit_design_corrections(const Design& design, Matrix& scores, Corrections& corrections);

void correct(const Corrections& corrections, const Vector& molecules, const Design& design,
             Matrix& scores);

}  // namespace vasc
