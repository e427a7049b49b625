// The one training loop, for both recipes and any back end.
#pragma once

#include "train/schedule.h"

namespace vasc {

// With the weights, all that is needed to resume.
struct Progress {
    size_t step = 0;
    std::vector<Loss> history;    // one mean for each finished epoch
    Loss sum{arma::fill::zeros};  // over the cells of this epoch so far
    size_t cells = 0;
};

enum class Stop { kNotYet, kMaxEpochs, kConverged, kDiverged };

Stop stopping_rule(const std::vector<Loss>& history, const Options& options);

class Trainer {
  public:
    Trainer(const TrainingSet& set, const Options& options, Backend& backend, Progress& progress)
        : schedule_(set, options), backend_(backend), progress_(progress) {}

    // Takes steps until the epoch ends (true) or it is time to look for an interrupt (false).
    bool advance();

  private:
    Schedule schedule_;
    Backend& backend_;
    Progress& progress_;
};

}  // namespace vasc
