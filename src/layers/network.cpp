#include "layers/network.h"

#include "core/parallel.h"
#include "core/random.h"

namespace vasc {
namespace {

template <class Pointer, class Owner>
std::vector<Pointer> list_layers(Owner& network) {
    std::vector<Pointer> all;
    for (auto& layer : network.encoder) all.push_back(&layer);
    for (auto& layer : network.decoder) all.push_back(&layer);
    all.push_back(&network.output);
    return all;
}

}  // namespace

std::vector<Layer*> Network::layers() { return list_layers<Layer*>(*this); }
std::vector<const Layer*> Network::layers() const { return list_layers<const Layer*>(*this); }

Layer zero_layer(size_t n_outputs, size_t n_inputs) {
    return {zeros(n_outputs, n_inputs), arma::zeros<Vector>(n_outputs)};
}

std::vector<Layer> zero_layers(size_t n_inputs, const std::vector<size_t>& widths) {
    std::vector<Layer> layers;
    for (const size_t width : widths) {
        layers.push_back(zero_layer(width, n_inputs));
        n_inputs = width;
    }
    return layers;
}

Network empty_like(const Network& network) {
    Network empty;
    empty.encoder.resize(network.encoder.size());
    empty.decoder.resize(network.decoder.size());
    return empty;
}

void randomise(Layer& layer, uint32_t seed, size_t place) {
    Matrix& weight = layer.weight;
    const uint32_t key = make_key(seed, Purpose::kWeights, place);
    const float limit = std::sqrt(6 / static_cast<float>(weight.n_rows + weight.n_cols));
    parallel_each(weight.n_cols, 256, [&](size_t j) {
        const uint32_t column = subkey(key, j);
        for (size_t i = 0; i < weight.n_rows; ++i) {
            weight.at(i, j) = limit * (2 * uniform(column, i) - 1);
        }
    });
}

bool same_shape(const Network& a, const Network& b) {
    const auto left = a.layers(), right = b.layers();
    return a.encoder.size() == b.encoder.size() && a.likelihood.n_elem == b.likelihood.n_elem &&
           std::equal(left.begin(), left.end(), right.begin(), right.end(),
                      [](const Layer* x, const Layer* y) {
                          return arma::size(x->weight) == arma::size(y->weight) &&
                                 x->bias.n_elem == y->bias.n_elem;
                      });
}

}  // namespace vasc
