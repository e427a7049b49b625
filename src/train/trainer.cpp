#include "train/trainer.h"

#include <chrono>

namespace vasc {

Stop stopping_rule(const std::vector<Loss>& history, const TrainingOptions& options) {
    const size_t epochs = history.size(), every = options.check_every;
    if (epochs > 0 && !history.back().is_finite()) return Stop::kDiverged;
    if (epochs >= options.max_epochs) return Stop::kMaxEpochs;
    if (every == 0 || epochs < std::max(options.min_epochs, 2 * every) || epochs % every != 0) {
        return Stop::kNotYet;
    }
    double fall = 0;
    for (size_t i = epochs - every; i < epochs; ++i) {
        fall += (arma::accu(history[i - every]) - arma::accu(history[i])) / every;
    }
    return fall < options.min_improvement ? Stop::kConverged : Stop::kNotYet;
}

bool advance(Stepper& stepper, Progress& progress) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
    do {
        const StepResult result = stepper.step(progress.step);
        progress.sum += result.loss * static_cast<double>(result.n_cells);
        progress.cells += result.n_cells;
        if (++progress.step % stepper.steps_per_epoch() == 0) {
            progress.history.emplace_back(progress.sum / static_cast<double>(progress.cells));
            progress.sum.zeros();
            progress.cells = 0;
            return true;
        }
    } while (std::chrono::steady_clock::now() < deadline);
    return false;
}

}  // namespace vasc
