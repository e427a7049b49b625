// The two devices side by side, from the same weights and with the same noise.
#include <cstdio>
#include <thread>

#include "core/parallel.h"
#include "harness.h"
#include "recipes/paper/device.h"

namespace vasc::harness {
namespace {

using paper::Options;

// All are relative, and for arrays they bound the Euclidean norm of each layer's difference.
constexpr double kLossTolerance = 1e-4, kSmallTolerance = 1e-3;
// Among millions of units, rounding puts a few on the other side of a ReLU or of the clip.
constexpr double kWholeTolerance = 1e-2;

struct Case {
    const char* name;
    Options options;
    float temperature = 1;
};

struct Run {
    std::vector<Matrix> losses;  // each part at each step
    std::vector<Matrix> arrays;
};

void append(const Network& network, std::vector<Matrix>& arrays) {
    for (const Layer* layer : network.layers()) {
        arrays.push_back(layer->weight);
        arrays.push_back(layer->bias);
    }
}

// Takes the steps of the given epoch and the first of the next, so that a graph is replayed after
// one of another size. With `probe`, no weight moves, and Adam's mean is the bare gradient.
Run take_steps(bool on_cuda, const Sparse& cells, const Case& c, size_t epoch, bool probe,
               Weights& weights) {
    Options options = c.options;
    options.adam |= probe;
    if (probe) weights.mean = weights.square;
    std::vector<Matrix> before;
    append(weights.value, before);
    const auto device =
        (on_cuda ? paper::make_cuda_device : paper::make_cpu_device)(cells, options, weights);
    paper::Schedule schedule(cells.n_cols(), options);
    Run run;
    for (size_t i = 0; i <= schedule.steps_per_epoch(); ++i) {
        paper::Minibatch batch = schedule.plan(epoch * schedule.steps_per_epoch() + i);
        batch.temperature = c.temperature;
        if (probe) batch.rule.rate = batch.rule.mean_decay = 0;
        for (const double part : device->step(batch)) {
            run.losses.push_back(Matrix{static_cast<float>(part)});
        }
        if (!probe) continue;
        device->fetch_weights();
        append(weights.mean, run.arrays);
    }
    if (probe) return run;
    device->fetch_weights();
    append(weights.value, run.arrays);
    for (size_t i = 0; i < before.size(); ++i) run.arrays[i] -= before[i];
    append(weights.square, run.arrays);
    append(weights.mean, run.arrays);
    return run;
}

double worst_error(const std::vector<Matrix>& got, const std::vector<Matrix>& expected) {
    const auto length = [](const Matrix& x) {
        return std::sqrt(arma::accu(arma::square(arma::conv_to<arma::mat>::from(x))));
    };
    double worst = 0;
    for (size_t i = 0; i < expected.size(); ++i) {
        const double gap = length(got[i] - expected[i]);
        if (!std::isfinite(gap)) return INFINITY;
        if (gap > 0) worst = std::max(worst, gap / length(expected[i]));
    }
    return worst;
}

bool compare(const Input& input, const Case& c, double tolerance) {
    paper::PaperRecipe recipe(input, c.options);
    recipe.set_up([](const char* /*name*/, const std::function<void()>& work) { work(); });
    // An epoch on the CPU first, so that the device resumes from biases and a state that are not 0.
    Weights start = recipe.starting_weights();
    take_steps(false, recipe.cells(), c, 0, false, start);
    const auto run = [&](bool on_cuda, bool probe) {
        Weights weights = start;
        return take_steps(on_cuda, recipe.cells(), c, 2, probe, weights);
    };
    const Run cpu_probe = run(false, true), gpu_probe = run(true, true);
    const Run cpu = run(false, false), gpu = run(true, false), again = run(true, false);
    const double loss = std::max(worst_error(gpu_probe.losses, cpu_probe.losses),
                                 worst_error(gpu.losses, cpu.losses));
    const double gradient = worst_error(gpu_probe.arrays, cpu_probe.arrays);
    const double update = worst_error(gpu.arrays, cpu.arrays);
    const bool repeats =
        worst_error(again.arrays, gpu.arrays) == 0 && worst_error(again.losses, gpu.losses) == 0;
    const bool ok = loss <= kLossTolerance && std::max(gradient, update) <= tolerance && repeats;
    std::printf("%-4s loss %.1e, gradient %.1e, update %.1e, repeat %s: %s\n", ok ? "ok" : "FAIL",
                loss, gradient, update, repeats ? "exact" : "DIFFERS", c.name);
    return ok;
}

}  // namespace

bool check_small(const CountTable& counts) {
    // No size is a multiple of a warp, and the last minibatch has one cell.
    constexpr size_t kCells = 39, kGenes = 1061;
    const Input input = input_from(counts, kCells, kGenes);
    bool ok = true;
    const auto check = [&](const char* name, float temperature, void (*change)(Options&)) {
        Options options = published_options(kCells);
        options.encoder = {67, 33, 9};
        options.decoder = {7, 35};
        options.batch_size = 19;
        change(options);
        ok &= compare(input, {name, options, temperature}, kSmallTolerance);
    };
    check("fixed variance", 1, [](Options&) {});
    check("fixed variance, temperature 0.5", 0.5F, [](Options&) {});
    check("learned variance", 1, [](Options& o) { o.learn_variance = true; });
    check("learned variance, temperature 0.5, Adam", 0.5F,
          [](Options& o) { o.learn_variance = o.adam = true; });
    check("no gate", 1, [](Options& o) { o.zero_inflation = false; });
    check("no L1, dropout 0.9, KL weight 3", 1, [](Options& o) {
        o.l1 = 0;
        o.dropout = 0.9F;
        o.kl_weight = 3;
    });
    check("one hidden layer each, 19 learned dimensions, no gate", 1, [](Options& o) {
        o.encoder = o.decoder = {5};
        o.n_latent = 19;
        o.learn_variance = true;
        o.zero_inflation = false;
    });
    check("one dimension, no dropout, one minibatch", 1, [](Options& o) {
        o.n_latent = 1;
        o.dropout = 0;
        o.batch_size = 2 * kCells;
    });
    return ok;
}

bool check_whole(const CountTable& counts) {
    const size_t n_cells = counts.rows.size();
    const Input input = input_from(counts, n_cells, counts.n_genes);
    bool ok = false;
    with_threads(std::thread::hardware_concurrency(), [&] {
        ok = compare(input, {"the recipe on all the data", published_options(n_cells)},
                     kWholeTolerance);
    });
    return ok;
}

}  // namespace vasc::harness
