#include <stdexcept>

#include "layers/likelihoods.h"
#include "model/model.h"

namespace vasc {
namespace {

bool fits(const Affine& map, size_t n_inputs) {
    return !map.weight.empty() && map.weight.n_cols == n_inputs &&
           map.bias.n_elem == map.weight.n_rows;
}

template <class Items, class Test>
bool all(const Items& items, const Test& test) {
    return std::all_of(items.begin(), items.end(), test);
}

// `next` reads the last layer, or is null.
bool stack_fits(const std::vector<Layer>& layers, size_t n_inputs, const Matrix* next) {
    if (layers.empty() || !fits(layers[0], n_inputs)) return false;
    for (size_t i = 0; i < layers.size(); ++i) {
        const bool last = i + 1 == layers.size();
        if (last && next == nullptr) break;
        const size_t own = layers[i].weight.n_rows;
        const size_t read = last ? next->n_rows : layers[i + 1].weight.n_cols;
        if (read < own || read > own + n_inputs || (!last && !fits(layers[i + 1], read)))
            return false;
    }
    return true;
}

bool first_layer_fits(const FirstLayer& first) {
    const size_t n = first.n_genes();
    return n > 0 && first.n_outputs() > 0 && first.n_outputs() <= first.layer.weight.n_rows &&
           (first.gene_scale.empty() || first.gene_scale.n_elem == n) &&
           first.moments.mean.n_elem == n && first.moments.square.n_elem == n;
}

bool corrections_fit(const Corrections& c, size_t n_scores, size_t n_covariates) {
    return c.options.is_sound() && c.depth.changes.size() == c.depth.log_molecules.n_elem &&
           c.depth.changes.size() != 1 &&
           all(c.depth.changes,
               [&](const Affine& x) { return fits(x, n_scores) && x.bias.n_elem == n_scores; }) &&
           all(c.design, [&](const Experts& x) { return x.fits(n_scores, n_covariates); });
}

bool network_fits(const Model& model) {
    const Network& net = model.network;
    const auto* counts = std::get_if<Counts>(&model.readout);
    return stack_fits(net.encoder, model.first.n_outputs(), nullptr) && model.n_latent > 0 &&
           net.encoder.back().weight.n_rows >= model.n_latent &&
           stack_fits(net.decoder, model.n_latent + model.design.size(), &net.output.weight) &&
           net.output.weight.n_cols == model.n_genes() &&
           net.output.bias.n_elem == model.n_genes() &&
           (counts == nullptr ||
            (net.likelihood.n_elem == kCountParameters && counts->calibration.n_elem > 1));
}

bool results_fit(const Model& model) {
    const LatentSpace& s = model.space;
    const size_t n_scores = model.first.n_outputs();
    const size_t n_space = s.empty() ? model.n_latent : s.turned.bias.n_elem;
    const Atlas& atlas = model.atlas;
    return (s.empty() ||
            (fits(s.decoded, model.network.output.weight.n_rows) && fits(s.scored, n_scores) &&
             fits(s.joined, s.decoded.bias.n_elem + s.scored.bias.n_elem) &&
             fits(s.turned, s.joined.bias.n_elem))) &&
           atlas.latent.n_rows == n_space && atlas.is_sound() && model.novelty.is_sound() &&
           model.inflation.n_elem == model.reference.n_rows &&
           (model.reference.empty() ||
            arma::size(model.reference) == arma::size(n_scores, atlas.latent.n_cols));
}

}  // namespace

void check_shapes(const Model& model) {
    if (model.design.is_sound() && first_layer_fits(model.first) && network_fits(model) &&
        results_fit(model) &&
        corrections_fit(model.corrections, model.first.n_outputs(), model.design.n_covariates)) {
        return;
    }
    throw std::invalid_argument("The model is damaged: its parts do not fit together.");
}

}  // namespace vasc
