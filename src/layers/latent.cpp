#include "layers/latent.h"

namespace vasc {

Latent::Latent(size_t n_latent, Variance variance, float kl_weight, size_t capacity)
    : variance_(variance),
      kl_weight_(kl_weight),
      noise_(n_latent, capacity),
      spread_(n_latent, capacity) {}

float Latent::log_variance(const float* head, size_t dimension) const {
    if (variance_ == Variance::kFixed) return 1;
    const float a = head[noise_.n_rows + dimension];
    if (variance_ == Variance::kFree) return a;
    return std::max(a, 0.0F) + std::log1p(std::exp(-std::abs(a)));
}

double Latent::forward(const Matrix& head, Range cells, size_t n_cells, Matrix& point) {
    double divergence = 0;
    for (size_t j = cells.begin; j < cells.end; ++j) {
        for (size_t d = 0; d < noise_.n_rows; ++d) {
            const float mean = head.at(d, j), v = log_variance(head.colptr(j), d);
            const float spread = spread_.at(d, j) = std::exp(v / 2);
            noise_.at(d, j) *= spread;
            point.at(d, j) = mean + noise_.at(d, j);
            divergence += (mean * mean + spread * spread - 1 - v) / 2;
        }
    }
    return kl_weight_ * divergence / static_cast<double>(n_cells);
}

void Latent::backward(const Matrix& head, const Matrix& point_gradient, Range cells, size_t n_cells,
                      Matrix& head_gradient) const {
    const size_t k = noise_.n_rows;
    const float weight = kl_weight_ / static_cast<float>(n_cells);
    for (size_t j = cells.begin; j < cells.end; ++j) {
        for (size_t d = 0; d < k; ++d) {
            const float in_z = point_gradient.at(d, j), moved = in_z * noise_.at(d, j);
            head_gradient.at(d, j) = in_z + weight * head.at(d, j);
            if (variance_ == Variance::kFree) {
                const float spread = spread_.at(d, j);
                head_gradient.at(k + d, j) = (moved + weight * (spread * spread - 1)) / 2;
            } else if (variance_ == Variance::kSoftplus) {
                const float in_v =
                    (moved + weight * std::expm1(log_variance(head.colptr(j), d))) / 2;
                head_gradient.at(k + d, j) = in_v / (1 + std::exp(-head.at(k + d, j)));
            }
        }
    }
}

}  // namespace vasc
