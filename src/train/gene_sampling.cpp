#include "train/gene_sampling.h"

#include <numeric>

namespace vasc {

std::vector<double> inclusion_chances(const Vector& spread, size_t n) {
    if (n == 0 || n >= spread.n_elem) return {};
    arma::vec chance = arma::conv_to<arma::vec>::from(spread);
    chance += 1e-3 * arma::mean(chance) + 1e-12;
    chance *= static_cast<double>(n) / arma::accu(chance);
    while (chance.max() > 1) {
        const arma::uvec open = arma::find(chance < 1);
        const auto left = static_cast<double>(n - (chance.n_elem - open.n_elem));
        chance.clamp(0, 1);
        chance(open) *= left / arma::accu(chance(open));
    }
    return arma::conv_to<std::vector<double>>::from(chance);
}

GeneSampler::GeneSampler(const std::vector<double>& chances)
    : chances_(chances), ends_(chances.size()) {
    std::partial_sum(chances.begin(), chances.end(), ends_.begin());
}

void GeneSampler::draw(double offset, Minibatch& batch) const {
    batch.genes.clear();
    batch.gene_weight.clear();
    size_t gene = 0;
    for (size_t tooth = 0; gene < ends_.size(); ++tooth, ++gene) {
        const double at = offset + static_cast<double>(tooth);
        constexpr size_t kLeap = 16;
        while (gene + kLeap < ends_.size() && ends_[gene + kLeap] <= at) gene += kLeap;
        while (gene < ends_.size() && ends_[gene] <= at) ++gene;
        if (gene == ends_.size()) break;
        batch.genes.push_back(static_cast<uint32_t>(gene));
        batch.gene_weight.push_back(static_cast<float>(1 / chances_[gene]));
    }
}

}  // namespace vasc
