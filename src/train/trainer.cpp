#include "train/trainer.h"

#include <chrono>

namespace vasc {

Stop stopping_rule(const std::vector<Loss>& history, const Options& options) {
    const size_t epochs = history.size(), every = options.check_every;
    if (epochs > 0 && !history.back().is_finite()) return Stop::kDiverged;
    if (epochs >= options.max_epochs) return Stop::kMaxEpochs;
    if (every == 0 || epochs < options.min_epochs || epochs <= every || epochs % every != 0) {
        return Stop::kNotYet;
    }
    const double fall = arma::accu(history[epochs - 1 - every]) - arma::accu(history.back());
    return fall < options.min_improvement ? Stop::kConverged : Stop::kNotYet;
}

bool Trainer::advance() {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
    do {
        const Minibatch& batch = schedule_.plan(progress_.step);
        progress_.sum += backend_.step(batch) * static_cast<double>(batch.n_decoded);
        progress_.cells += batch.n_decoded;
        if (++progress_.step % schedule_.steps_per_epoch() == 0) {
            progress_.history.emplace_back(progress_.sum / static_cast<double>(progress_.cells));
            progress_.sum.zeros();
            progress_.cells = 0;
            return true;
        }
    } while (std::chrono::steady_clock::now() < deadline);
    return false;
}

}  // namespace vasc
