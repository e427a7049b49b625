#include "train/schedule.h"

#include "core/parallel.h"
#include "core/random.h"

namespace vasc {

float temperature_at(const Options& options, size_t epoch) {
    constexpr size_t kRenewal = 100;
    constexpr float kCooling = 3e-4F, kColdest = 0.5F;
    if (!options.anneal) return 1;
    return std::max(kColdest, std::exp(-kCooling * static_cast<float>(epoch - epoch % kRenewal)));
}

Schedule::Schedule(const TrainingSet& set, const Options& options)
    : set_(set),
      options_(options),
      steps_per_epoch_(options.solved_input() ? options.epoch_steps
                                              : count_pieces(set.n_cells, options.batch_size)),
      genes_(set.inclusion) {}

const Minibatch& Schedule::plan(size_t step) {
    const float progress = (static_cast<float>(step) + 0.5F) /
                           static_cast<float>(steps_per_epoch_ * options_.max_epochs);
    batch_.step = step;
    batch_.temperature = temperature_at(options_, step / steps_per_epoch_);
    batch_.rule = update_rule(step, progress);
    if (options_.solved_input()) {
        draw_pairs(step);
        genes_.draw(uniform(make_key(options_.seed, Purpose::kGenes, step), 0), batch_);
        set_layout_weights(progress);
    } else {
        take_next_cells(step);
    }
    return batch_;
}

void Schedule::take_next_cells(size_t step) {
    const size_t n = set_.n_cells, width = options_.most_drawn(n),
                 per_pass = count_pieces(n, width);
    const size_t pass = step / per_pass;
    if (order_.empty() || pass != order_pass_) {
        order_ = permutation(n, make_key(options_.seed, Purpose::kOrder, pass));
        order_pass_ = pass;
    }
    const Range next = piece(step % per_pass, width, n);
    batch_.cells.assign(order_.data() + next.begin, order_.data() + next.end);
    batch_.n_decoded = next.size();
}

// A run of consecutive cells, whose targets are quick to find, then scattered ones, then a
// neighbour of each. The set is in random order, so all of them are fair draws.
void Schedule::draw_pairs(size_t step) {
    const size_t n = set_.n_cells, drawn = options_.most_drawn(n);
    const uint32_t key = make_key(options_.seed, Purpose::kOrder, step);
    const uint32_t partner_key = make_key(options_.seed, Purpose::kPartner, step);
    batch_.n_decoded = options_.most_decoded(n);
    batch_.cells.resize(2 * drawn);
    const size_t first = below(n, key, 0);
    for (size_t i = 0; i < drawn; ++i) {
        const size_t cell = i < batch_.n_decoded ? (first + i) % n : below(n, key, i);
        batch_.cells[i] = static_cast<uint32_t>(cell);
        // Squaring the draw favours the nearest neighbours.
        const double draw = uniform(partner_key, i),
                     k = static_cast<double>(set_.neighbours.n_rows);
        batch_.cells[drawn + i] = set_.neighbours.at(static_cast<size_t>(k * draw * draw), cell);
    }
}

// The anchor sets the outline first. A trace of it stays, and the fine scale comes in slowly, or
// chance would rearrange the groups and seeds would disagree.
void Schedule::set_layout_weights(float progress) {
    constexpr float kStart = 0.1F, kRamp = 0.3F, kLastingAnchor = 0.015F;
    const float fine = std::clamp((progress - kStart) / kRamp, 0.0F, 1.0F);
    const float anchor = progress < kStart ? 1 : kLastingAnchor;
    batch_.coarse_weight = set_.structure * options_.neighbour_weight;
    batch_.fine_weight = set_.structure * options_.detail_weight * fine;
    batch_.distance_weight = set_.structure * options_.distance_weight;
    batch_.anchor_weight = set_.structure * options_.anchor_weight * anchor;
}

simd::UpdateRule Schedule::update_rule(size_t step, float progress) const {
    constexpr float kEpsilon = 1e-8F, kWarmUp = 0.05F, kDecay = 0.6F;
    float rate = options_.learning_rate;
    if (options_.solved_input())
        rate *= std::min({progress / kWarmUp, 1.0F, (1 - progress) / kDecay});
    if (!options_.adam) return {rate, 0, 0.9F, kEpsilon};
    constexpr float kMeanDecay = 0.9F, kSquareDecay = 0.99F;
    const auto t = static_cast<float>(step + 1);
    rate *= std::sqrt(1 - std::pow(kSquareDecay, t)) / (1 - std::pow(kMeanDecay, t));
    return {rate, kMeanDecay, kSquareDecay, kEpsilon};
}

}  // namespace vasc
