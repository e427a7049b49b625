// Whole fits of both recipes, and all that a model then computes, on several thread counts.
#include "checks.h"
#include "core/parallel.h"
#include "core/random.h"
#include "corrections/mixture.h"
#include "inputs.h"
#include "labels/gaps.h"
#include "labels/novelty.h"
#include "labels/vote.h"
#include "linalg/nearest.h"
#include "recipes/fast/recipe.h"
#include "statistics/spearman.h"

namespace vasc::harness {
namespace {

// Small, odd sizes that still give every loop several pieces.
constexpr size_t kCells = 300, kGenes = 600, kTypes = 3;

// The second of two batches has more of every seventh gene.
CountTable simulate() {
    CountTable counts{kGenes, {}, {}};
    counts.rows.resize(kCells);
    counts.values.resize(kCells);
    for (size_t j = 0; j < kCells; ++j) {
        for (size_t g = 0; g < kGenes; ++g) {
            const float chance =
                (g % kTypes == j % kTypes ? 0.6F : 0.1F) + (j % 2 == 1 && g % 7 == 0 ? 0.3F : 0);
            if (uniform(subkey(1, j), g) >= chance) continue;
            counts.rows[j].push_back(static_cast<int>(g));
            counts.values[j].push_back(1 + below(4, subkey(2, j), g));
        }
    }
    return counts;
}

Design full_design() {
    Design design{IndexMatrix(2, kCells), Matrix(1, kCells)};
    for (uint32_t j = 0; j < kCells; ++j) {
        design.batches.col(j) = arma::Col<uint32_t>{j % 2, j % 5 / 2};
        design.covariates[j] = normal(3, j);
    }
    return design;
}

void make_small(TrainingOptions& o) {
    o.encoder = o.decoder = {70, 17};
    o.learn_variance = o.zero_inflation = o.adam = true;
    o.batch_size = 90;
    o.max_epochs = 12;
    o.learning_rate = 3e-3F;
    o.dropout = o.kl_weight = 0.1F;
}

// Not the default settings, but some that switch on every part.
fast::Options small_fast_options() {
    fast::Options o;
    make_small(o);
    o.n_pcs = o.epoch_steps = 9;
    o.n_latent = 5;
    o.score_variance = o.gene_prior = 25;
    o.sampled_genes = 150;
    o.likelihood_rate = 1;
    o.noise_floor = o.excess_power = 0.2F;
    o.cool_down = 0.2F;
    o.layout.n_dimensions = 2;
    o.layout.n_neighbours = 10;
    o.layout.neighbour_weight = 1;
    o.layout.anchor_weight = 0.005F;
    return o;
}

using Results = std::vector<Matrix>;

Matrix decoded(const Model& model, const Codes& codes, const Input& input, const Design& design,
               Decoded what) {
    arma::mat values(kGenes, kCells);
    decode(model, codes, design, input.role, what, values.memptr());
    return arma::conv_to<Matrix>::from(values);
}

// The cells are placed without some of their genes, so that none is a training cell.
Results use(Model model, Input input, const Design& design) {
    input.depth = model.depth;
    const Matrix sizes = prepare(input).sizes;
    const UsualGaps usual = usual_gaps(model, size_of(sizes, kMolecules));
    const Indices absent = first_indices(kGenes / 10);
    model.first = without_genes(model.first, absent);
    for (const uint32_t gene : absent) input.role[gene] = kUnknown;
    const Prepared cells = prepare(input);
    const Placed placed = place(model, corrected_scores(model, cells, design), cells.sizes);
    const States states = find_states(model, input.role);
    const JudgedBatch batch =
        judge_batch(model, states, cells, first_indices(kCells), placed.latent);
    const Voters voters{
        model.atlas.latent, states.clusters.home, {}, states.clusters.sizes.n_elem, 10};
    const Votes votes = Ballot(states.clusters, voters, model.novelty)
                            .vote(placed.latent, batch.groups, batch.misfit, true);
    const arma::mat ranks = arma::linspace(-1, 1, kCells);
    const arma::Mat<int> stretches = arma::conv_to<arma::Mat<int>>::from(2 * ranks + 2);
    const std::vector<Trend> trends =
        follow_genes(input.cells, kGenes, arma::vec(survey(input).total), ranks, stretches);
    Vector rho(trends.size());
    for (size_t i = 0; i < rho.n_elem; ++i) rho[i] = static_cast<float>(trends[i].covariance);
    Results out{placed.map,
                placed.latent,
                score_gaps(model, usual, placed, 1),
                batch.novelty,
                votes.shares,
                decoded(model, placed.codes, input, design, Decoded::kExpression),
                decoded(model, placed.codes, input, design, Decoded::kDropout),
                rho};
    if (!model.reference.empty()) {
        const Experts experts =
            fit_new_batch(model.reference, apply(model.first, cells.x), model.corrections.options);
        for (const BatchEffect& effect : experts.batches) out.push_back(effect.moves);
    }
    return out;
}

// The first two are maps: the fit's, and that of the cells placed anew.
Results fit_and_use(Recipe& recipe, const Input& input, const Design& design, size_t n_threads) {
    Observer nobody;
    const Fitted fitted = fit(recipe, nobody, n_threads).fitted;
    check_shapes(fitted.model);
    Results out;
    with_threads(n_threads, [&] { out = use(fitted.model, input, design); });
    out.insert(out.begin(), fitted.cells.map);
    return out;
}

double share_of_strays(const Matrix& map) {
    const IndexMatrix nearest = find_nearest(map, 1).index;
    double strays = 0;
    for (size_t j = 0; j < kCells; ++j) strays += nearest[j] % kTypes != j % kTypes;
    return strays / kCells;
}

template <class Kind>
void check_recipe(const Kind& unused, const Input& input, const Design& design) {
    Results serial;
    for (const size_t n_threads : {1, 2, 4}) {
        Kind recipe = unused;
        const Results found = fit_and_use(recipe, input, design, n_threads);
        if (n_threads == 1) serial = found;
        for (size_t i = 0; i < found.size(); ++i) {
            expect_within("results exist", found[i].empty() || !found[i].is_finite(), 0);
            if (n_threads > 1) expect_within("threads", arma::accu(found[i] != serial[i]), 0);
        }
    }
    for (const size_t map : {0, 1})
        expect_within("types apart", share_of_strays(serial[map]), 0.02);
}

}  // namespace

void check_fits() {
    const CountTable counts = simulate();
    const Input input = input_from(counts, kCells, kGenes);
    paper::Options published = published_options(kCells);
    make_small(published);
    check_recipe(paper::PaperRecipe(input, published), input, DesignCode().neutral(kCells));
    const Design design = full_design();
    check_recipe(fast::FastRecipe(input, design, small_fast_options()), input, design);
}

}  // namespace vasc::harness
