// A whole fit on the device, timed.
#include <chrono>
#include <cstdio>
#include <thread>
#include <utility>

#include "harness.h"

namespace vasc::harness {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

// Every step waits for the device, so the host's clock is right.
class Stopwatch : public Observer {
  public:
    void resume(Weights& weights, Progress& /*progress*/) override {
        for (const Layer* layer : weights.value.layers()) {
            n_weights += layer->weight.n_elem + layer->bias.n_elem;
        }
        last_ = Clock::now();
    }

    Wishes epoch_ended(const Progress& /*progress*/) override {
        seconds.push_back(seconds_since(std::exchange(last_, Clock::now())));
        return {};
    }

    std::vector<double> seconds;  // of each epoch
    size_t n_weights = 0;

  private:
    Clock::time_point last_;
};

}  // namespace

bool time_fit(const CountTable& counts, const std::string& map_path) {
    const Clock::time_point start = Clock::now();
    paper::Options options = published_options(counts.rows.size());
    options.on_cuda = true;
    paper::PaperRecipe recipe(input_from(counts, counts.rows.size(), counts.n_genes), options);
    Stopwatch watch;
    const Outcome outcome = fit(recipe, watch, std::thread::hardware_concurrency());
    if (outcome.stop == Stop::kDiverged) throw std::runtime_error("The fit diverged.");
    const Progress& progress = outcome.progress;
    const std::vector<double>& seconds = watch.seconds;
    const Matrix map = outcome.fitted.cells.map.t();
    const double whole = seconds_since(start), epoch = arma::median(arma::vec(seconds));
    if (!map.save(map_path, arma::csv_ascii)) throw std::runtime_error("Cannot write " + map_path);

    const double first = arma::accu(progress.history.front());
    const double last = arma::accu(progress.history.back());
    const auto steps = static_cast<double>(progress.step / seconds.size());
    // The least that a step can move: each weight and its mean square, read and written once.
    const auto least_bytes = static_cast<double>(4 * sizeof(float) * watch.n_weights);
    const double reached = least_bytes * steps / epoch, most = copy_bandwidth();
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
