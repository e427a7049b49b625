// The one training loop. It knows no recipe and no device.
#pragma once

#include "core/matrix.h"
#include "train/options.h"

namespace vasc {

// Means over the cells of a minibatch, already weighted, so that they sum to the loss.
enum LossPart { kReconstruction, kKl, kPenalty, kLossParts };
using Loss = arma::vec::fixed<kLossParts>;

struct StepResult {
    Loss loss;  // from before the update
    size_t n_cells;
};

// What a step does depends on its number alone, so that a fit can resume anywhere.
class Stepper {
  public:
    virtual ~Stepper() = default;
    virtual size_t steps_per_epoch() const = 0;
    virtual StepResult step(size_t number) = 0;
    // Brings the Weights that it was made with up to date, where they are trained elsewhere.
    virtual void fetch_weights() {}
};

// With the weights, all that is needed to resume.
struct Progress {
    size_t step = 0;
    std::vector<Loss> history;    // one mean for each finished epoch
    Loss sum{arma::fill::zeros};  // over the cells of this epoch so far
    size_t cells = 0;
    VASC_SAVED(step, history, sum, cells)
};

enum class Stop { kNotYet, kMaxEpochs, kConverged, kDiverged, kInterrupted };

// Converged means that the mean loss of the last `check_every` epochs is less than
// `min_improvement` below that of as many epochs before them.
Stop stopping_rule(const std::vector<Loss>& history, const TrainingOptions& options);

// Takes steps until the epoch ends (true) or it is time to look for an interrupt (false).
bool advance(Stepper& stepper, Progress& progress);

}  // namespace vasc
