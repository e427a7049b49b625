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

std::vector<Layer> zero_layers(size_t n_inputs, const std::vector<size_t>& widths) {
    std::vector<Layer> layers;
    for (const size_t width : widths) {
        layers.push_back({Matrix(width, n_inputs, arma::fill::zeros), arma::zeros<Vector>(width)});
        n_inputs = width;
    }
    return layers;
}

void fill_glorot(Matrix& weight, uint32_t key) {
    const float limit = std::sqrt(6 / static_cast<float>(weight.n_rows + weight.n_cols));
    parallel_each(weight.n_cols, 256, [&](size_t j) {
        const uint32_t column = subkey(key, j);
        for (size_t i = 0; i < weight.n_rows; ++i) {
            weight.at(i, j) = limit * (2 * uniform(column, i) - 1);
        }
    });
}

}  // namespace

std::vector<Layer*> Network::layers() { return list_layers<Layer*>(*this); }
std::vector<const Layer*> Network::layers() const { return list_layers<const Layer*>(*this); }

Weights initial_weights(const Options& options, size_t n_inputs, size_t n_genes, size_t n_batches) {
    std::vector<size_t> encoder = options.encoder;
    encoder.push_back(options.n_latent * (options.learn_variance ? 2 : 1));
    const auto zeros = [&] {
        return Network{zero_layers(n_inputs, encoder),
                       zero_layers(options.n_latent + n_batches, options.decoder),
                       {Matrix(options.decoder.back(), n_genes, arma::fill::zeros),
                        arma::zeros<Vector>(n_genes)}};
    };
    Weights weights{zeros(), zeros(), {}};
    weights.mean.encoder.resize(encoder.size());
    weights.mean.decoder.resize(options.decoder.size());
    if (options.adam) weights.mean = zeros();
    size_t index = 0;
    for (Layer* layer : weights.value.layers()) {
        fill_glorot(layer->weight, make_key(options.seed, Purpose::kWeights, index++));
    }
    return weights;
}

bool same_shape(const Network& a, const Network& b) {
    const auto left = a.layers(), right = b.layers();
    return a.encoder.size() == b.encoder.size() &&
           std::equal(left.begin(), left.end(), right.begin(), right.end(),
                      [](const Layer* x, const Layer* y) {
                          return arma::size(x->weight) == arma::size(y->weight) &&
                                 x->bias.n_elem == y->bias.n_elem;
                      });
}

}  // namespace vasc
