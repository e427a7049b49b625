// Runs the kernel checks on every instruction set, and whole fits on several thread counts.
#include "analysis/novelty.h"
#include "analysis/spearman.h"
#include "checks.h"
#include "core/parallel.h"
#include "core/random.h"
#include "linalg/nearest.h"
#include "train/cpu_backend.h"
#include "train/setup.h"
#include "train/trainer.h"

using namespace vasc;

namespace {

constexpr size_t kCells = 200, kGenes = 600, kTypes = 3;

// Not a recipe: small, odd sizes that still give every loop several pieces.
Options small_options(bool solved) {
    Options o;
    o.n_latent = 2;
    o.encoder = o.decoder = {70, 17};
    o.learn_variance = o.zero_inflation = true;
    o.adam = solved;
    o.n_pcs = solved ? 9 : 0;
    o.sampled_genes = solved ? 150 : 0;
    o.n_neighbours = o.epoch_steps = 10;
    o.batch_size = o.decoded_cells = 90;
    o.max_epochs = 12;
    o.learning_rate = 3e-3F;
    o.dropout = o.kl_weight = o.distance_weight = 0.1F;
    o.neighbour_weight = o.detail_weight = o.anchor_weight = 1;
    return o;
}

// The map, with the other threaded results below it.
Matrix fit(const Input& input, bool solved, size_t n_threads) {
    const Options options = small_options(solved);
    Indices batch(solved ? kCells : 0);
    for (size_t j = 0; j < batch.size(); ++j) batch[j] = j % 2;
    Matrix out;
    with_threads(n_threads, [&] {
        Setup setup = set_up(input, batch, options, [](const char*, const auto& work) { work(); });
        Weights weights = starting_weights(setup, options);
        const auto backend = make_cpu_backend(setup.set, options, weights);
        Progress progress;
        Trainer trainer(setup.set, options, *backend, progress);
        while (stopping_rule(progress.history, options) == Stop::kNotYet) trainer.advance();
        Model& model = setup.model;
        model.network = weights.value;
        const Matrix first = first_layer(model, prepare(input), batch), map = encode(model, first);
        const arma::mat axes = arma::conv_to<arma::mat>::from(map);
        const arma::mat rho =
            correlate(tally_cells(input.cells, {0, kGenes}, axes), {0, kGenes}, kCells);
        out = arma::join_cols(map, measure_cells(model, solved ? first : map, input, batch),
                              decode(model, map, batch, first_indices(kGenes), Decoded::kValue),
                              arma::conv_to<Matrix>::from(rho.head_cols(kCells)));
        expect_within("survey", !survey(input).whole, 0);
    });
    return out;
}

void check_fits() {
    std::vector<std::vector<int>> rows(kCells);
    const std::vector<double> values(kGenes, 3);
    Input input{{}, std::vector<int>(kGenes), kGenes};
    std::iota(input.role.begin(), input.role.end(), 0);
    for (size_t j = 0; j < kCells; ++j) {
        for (size_t g = 0; g < kGenes; ++g) {
            const float chance = g % kTypes == j % kTypes ? 0.6F : 0.1F;
            if (uniform(subkey(1, j), g) < chance) rows[j].push_back(static_cast<int>(g));
        }
        input.cells.push_back({rows[j].data(), values.data(), rows[j].size()});
    }
    for (const bool solved : {false, true}) {
        const Matrix serial = fit(input, solved, 1);
        for (const size_t n_threads : {2, 4}) {
            expect_within("threads", arma::accu(fit(input, solved, n_threads) != serial), 0);
        }
        const IndexMatrix nearest = find_nearest(serial.head_rows(2), 1).index;
        double strays = 0;
        for (size_t j = 0; j < kCells; ++j) strays += nearest[j] % kTypes != j % kTypes;
        expect_within("types apart", strays / kCells, 0.02);
    }
}

}  // namespace

int main() {
    check_fits();
    for (const std::string& target : simd::available_targets()) {
        std::printf("%s\n", target.c_str());
        simd::use_target(target);
        check_kernels();
    }
    std::printf("%d passed, %d failed\n", passed, failed);
    return failed > 0;
}
