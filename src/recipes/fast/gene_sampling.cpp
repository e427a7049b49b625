#include "recipes/fast/gene_sampling.h"

#include <numeric>

namespace vasc::fast {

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
    if (!ends_.empty()) n_teeth_ = static_cast<size_t>(std::lround(ends_.back()));
}

void GeneSampler::draw(double offset, GeneSample& sample) const {
    // One bisection for each tooth, all in step and without branches, so that they overlap.
    Indices& genes = sample.genes;
    genes.assign(n_teeth_, 0);
    for (size_t left = ends_.size(); left > 1; left -= left / 2) {
        const auto half = static_cast<uint32_t>(left / 2);
        double at = offset;
        for (uint32_t& gene : genes)
            gene += half * static_cast<uint32_t>(ends_[gene + half - 1] <= at++);
    }
    sample.weights.resize(n_teeth_);
    for (size_t i = 0; i < n_teeth_; ++i) {
        sample.weights[i] = static_cast<float>(1 / chances_[genes[i]]);
    }
}

}  // namespace vasc::fast
