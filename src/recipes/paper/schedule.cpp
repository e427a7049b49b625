#include "recipes/paper/schedule.h"

#include "core/parallel.h"
#include "core/random.h"
#include "train/optimiser.h"

namespace vasc::paper {

float temperature_at(const Options& options, size_t epoch) {
    const auto renewed = static_cast<float>(epoch - epoch % options.renewal);
    return std::max(options.coldest, std::exp(-options.cooling * renewed));
}

size_t Schedule::steps_per_epoch() const { return count_pieces(n_cells_, options_.batch_size); }

Minibatch Schedule::plan(size_t step) {
    const size_t epoch = step / steps_per_epoch();
    if (order_.empty() || epoch != order_epoch_) {
        order_ = permutation(n_cells_, make_key(options_.seed, Purpose::kOrder, epoch));
        order_epoch_ = epoch;
    }
    const Range next = piece(step % steps_per_epoch(), options_.batch_size, n_cells_);
    return {step, Indices(order_.data() + next.begin, order_.data() + next.end),
            temperature_at(options_, epoch),
            update_rule(options_.adam, options_.learning_rate, step)};
}

}  // namespace vasc::paper
