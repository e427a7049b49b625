// All that is taken out of the first layer's scores before the encoder reads them, in this order.
#pragma once

#include "corrections/depth.h"
#include "corrections/experts.h"
#include "corrections/options.h"

namespace vasc {

struct Corrections {
    DepthCorrection depth;
    // For batches and covariates: the one that was fitted, and then one for each new batch.
    std::vector<Experts> design;
    MixtureOptions options;
    VASC_SAVED(depth, design, options)
};

void correct(const Corrections& corrections, const Vector& molecules, const Design& design,
             Matrix& scores);

}  // namespace vasc
