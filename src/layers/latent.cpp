#include "layers/latent.h"

#include "core/random.h"

namespace vasc {

Latent::Latent(const Options& options, size_t capacity)
    : options_(options), offset_(options.n_latent, capacity) {}

float Latent::log_variance(const Matrix& head, size_t dimension, size_t slot) const {
    if (!options_.learn_variance) return 1;
    const float a = head.at(options_.n_latent + dimension, slot);
    return std::max(a, 0.0F) + std::log1p(std::exp(-std::abs(a)));
}

double Latent::forward(const Matrix& head, Range decoded, const Minibatch& batch, Matrix& point) {
    const uint32_t key = make_key(options_.seed, Purpose::kLatent, batch.step);
    const float scale = options_.latent_scale;
    double divergence = 0;
    for (size_t j = decoded.begin; j < decoded.end; ++j) {
        for (size_t d = 0; d < options_.n_latent; ++d) {
            const float mean = scale * head.at(d, j), v = log_variance(head, d, j);
            const float spread = std::exp(v / 2);
            offset_.at(d, j) = spread * normal(subkey(key, j), d);
            point.at(d, j) = (mean + offset_.at(d, j)) / scale;
            divergence += (mean * mean + spread * spread - 1 - v) / 2;
        }
    }
    return options_.kl_weight * divergence / static_cast<double>(batch.n_decoded);
}

void Latent::backward(const Matrix& head, const Matrix& point_gradient, Range decoded,
                      const Minibatch& batch, Matrix& head_gradient) const {
    const size_t k = options_.n_latent;
    const float scale = options_.latent_scale;
    const float weight = options_.kl_weight / static_cast<float>(batch.n_decoded);
    for (size_t j = decoded.begin; j < decoded.end; ++j) {
        for (size_t d = 0; d < k; ++d) {
            const float in_z = point_gradient.at(d, j) / scale;
            head_gradient.at(d, j) += scale * (in_z + weight * scale * head.at(d, j));
            if (!options_.learn_variance) continue;
            const float in_v =
                (in_z * offset_.at(d, j) + weight * std::expm1(log_variance(head, d, j))) / 2;
            head_gradient.at(k + d, j) += in_v / (1 + std::exp(-head.at(k + d, j)));
        }
    }
}

}  // namespace vasc
