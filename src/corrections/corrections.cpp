#include "corrections/corrections.h"

namespace vasc {

void fit_design_corrections(const Design& design, Matrix& scores, Corrections& corrections) {
    if (!design.covariates.empty()) {
        corrections.covariates = fit_covariates(scores, design.covariates);
        remove_covariates(corrections.covariates, design.covariates, scores);
    }
    for (size_t v = 0; v < design.batches.n_rows; ++v) {
        corrections.batches.push_back(fit_batches(scores, design.levels(v)));
        correct_batches(corrections.batches.back(), design.levels(v), scores);
    }
}

void correct(const Corrections& corrections, const Vector& molecules, const Design& design,
             Matrix& scores) {
    correct_depth(corrections.depth, molecules, scores);
    remove_covariates(corrections.covariates, design.covariates, scores);
    for (size_t v = 0; v < corrections.batches.size(); ++v) {
        correct_batches(corrections.batches[v], design.levels(v), scores);
    }
}

}  // namespace vasc
