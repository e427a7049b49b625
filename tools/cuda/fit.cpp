// A whole fit on the device, timed.
#include <chrono>
#include <cstdio>

#include "harness.h"
#include "train/devices.h"
#include "train/trainer.h"

namespace vasc::harness {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

// The least that a step can move: each weight and its mean square, read and written once.
double least_bytes(const Network& network) {
    size_t n = 0;
    for (const Layer* layer : network.layers()) n += layer->weight.n_elem + layer->bias.n_elem;
    return static_cast<double>(4 * sizeof(float) * n);
}

}  // namespace

bool time_fit(const Counts& counts, const std::string& map_path) {
    const Clock::time_point start = Clock::now();
    const Options options = paper_recipe(counts.rows.size());
    Setup setup = set_up_part(counts, counts.rows.size(), counts.n_genes);
    Weights weights = starting_weights(setup, options);
    const auto backend = make_backend(true, setup.set, options, weights);
    Progress progress;
    Trainer trainer(setup.set, options, *backend, progress);
    std::vector<double> seconds;  // every step waits for the device, so the host's clock is right
    while (stopping_rule(progress.history, options) == Stop::kNotYet) {
        const Clock::time_point epoch_start = Clock::now();
        while (!trainer.advance()) continue;
        seconds.push_back(seconds_since(epoch_start));
    }
    backend->fetch_weights();
    setup.model.network = weights.value;
    const Matrix map = encode(setup.model, first_layer(setup.model, setup.set)).t();
    const double whole = seconds_since(start), epoch = arma::median(arma::vec(seconds));
    if (!map.save(map_path, arma::csv_ascii)) throw std::runtime_error("Cannot write " + map_path);

    const double first = arma::accu(progress.history.front());
    const double last = arma::accu(progress.history.back());
    const auto steps = static_cast<double>(progress.step / seconds.size());
    const double reached = least_bytes(weights.value) * steps / epoch, most = copy_bandwidth();
    const bool ok = last < first && map.is_finite();
    std::printf("%-4s %zu epochs, loss %.1f to %.1f\n", ok ? "ok" : "FAIL", seconds.size(), first,
                last);
    std::printf("batch size %zu\nwhole fit in seconds %.2f\nmedian seconds per epoch %.6f\n",
                options.batch_size, whole, epoch);
    std::printf("weights and state move at %.0f GB/s, %.0f%% of a copy's %.0f GB/s\n",
                reached / 1e9, 100 * reached / most, most / 1e9);
    return ok;
}

}  // namespace vasc::harness
