#include "recipes/fast/recipe.h"

#include "corrections/mixture.h"
#include "recipes/fast/calibration.h"
#include "recipes/fast/step.h"

namespace vasc::fast {
namespace {

// A logit shows in a gene's counts in proportion to their mean, until they are overdispersed.
Vector gene_information(const Vector& mean_share, double depth) {
    const Vector counts = mean_share * static_cast<float>(depth);
    return counts / (1 + counts);
}

}  // namespace

void FastRecipe::set_up(const RunStage& stage) {
    set_ = fast::set_up(input_, design_, options_, stage, start_);
    start_.corrections.options.strength = options_.batch_strength;
    if (set_.design.batches.empty() && set_.design.covariates.empty()) return;
    stage("batches", [&] {
        Merged merged = fit_mixture(set_.scores, set_.design, start_.corrections.options);
        merging_ = {set_.scores, std::move(merged.links)};
        if (merged.experts.gate.bias.empty()) return;
        set_.scores += moves_of(merged.experts, set_.scores, set_.design);
        start_.corrections.design = {std::move(merged.experts)};
    });
}

Weights FastRecipe::starting_weights() const {
    return fast::starting_weights(set_, start_.design, options_);
}

std::unique_ptr<Stepper> FastRecipe::make_stepper(Weights& weights) const {
    return std::make_unique<Step>(set_, start_.design, options_, weights);
}

Fitted FastRecipe::finish(Network network, size_t /*epochs*/, const RunStage& stage) const {
    Fitted out{start_, {}, merging_};
    Model& model = out.model;
    model.network = std::move(network);
    model.n_latent = options_.n_latent;
    Indices back(set_.n_cells());
    for (size_t j = 0; j < back.size(); ++j) back[set_.order[j]] = static_cast<uint32_t>(j);
    const auto in_input_order = [&](const Matrix& x) { return columns_of(x, back); };
    model.reference = in_input_order(set_.scores);

    if (!merging_.before.empty()) out.merging.before = in_input_order(merging_.before);

    Matrix latent;
    stage("latent space", [&] {
        const Matrix points = encode(model, set_.scores), hidden = decode_hidden(model, points);
        model.space = fit_latent_space(
            model.network.output.weight, gene_information(set_.mean_share, model.depth),
            {hidden, set_.scores, set_.design.labels},
            options_.n_latent + (options_.adds_dimensions ? set_.n_local : 0));
        latent = apply(model.space, hidden, set_.scores);
        model.readout = Counts{options_.zero_inflation, arma::median(size_of(set_.sizes, kTotal)),
                               input_.log_base > 0 ? static_cast<float>(input_.log_base) : 2,
                               calibrate_zeros(model, set_, points, options_)};
        out.cells.codes = {in_input_order(points), in_input_order(set_.sizes)};
    });
    stage("map", [&] {
        const Matrix as_new = place(model, deflated(model, set_.scores), {}).latent;
        Atlas& atlas = model.atlas = lay_out(latent, as_new, set_.scores, options_.layout);
        for (Matrix* part : {&atlas.latent, &atlas.map, &atlas.handicap})
            *part = in_input_order(*part);
    });
    out.cells.latent = model.atlas.latent;
    out.cells.map = model.atlas.map;
    return out;
}

}  // namespace vasc::fast
