#include "labels/novelty.h"

#include "linalg/nearest.h"

namespace vasc {
namespace {

// Chance excuses nearly any profile of a few cells, so a small group would always pass for known.
// A group is taken to be at least as novel as the cells around its centre, a mean group's worth.
Vector raised_to_neighbours(const Vector& novelty, const Clusters& groups, const Matrix& points) {
    const Nearest near = find_nearest(points, groups.centres, points.n_cols / novelty.n_elem);
    Vector raised = novelty;
    for (size_t g = 0; g < raised.n_elem; ++g) {
        float sum = 0;
        for (const uint32_t cell : near.index.col(g)) sum += novelty[groups.home[cell]];
        raised[g] = std::max(raised[g], sum / static_cast<float>(near.index.n_rows));
    }
    return raised;
}

}  // namespace

JudgedBatch judge_batch(const Model& model, const States& states, const Prepared& sample,
                        const Indices& sampled, const Matrix& latent) {
    if (states.shares.empty()) {
        return {{first_indices(latent.n_cols)},
                arma::zeros<Matrix>(states.clusters.sizes.n_elem, 1),
                arma::zeros<Vector>(latent.n_cols)};
    }
    // The reference's space has no axis for an unseen type, whose cells would share groups with
    // known ones. So the batch's own components count too.
    const Matrix own = unit_columns(own_scores(model.first, sample.x, model.n_latent));
    const Matrix points = arma::join_cols(columns_of(latent, sampled), own);
    const Clusters groups = find_groups(points, model.novelty);
    const size_t n_groups = groups.sizes.n_elem;
    const Matches matches =
        Matcher(states, model.novelty)
            .match(pool(states, sample, members_of(groups.home, n_groups), model.depth));
    Indices home = nearest_of(groups.centres.head_rows(latent.n_rows), latent);
    for (size_t j = 0; j < sampled.size(); ++j) home[sampled[j]] = groups.home[j];
    const Vector novelty = raised_to_neighbours(matches.novelty, groups, points);
    return {members_of(home, n_groups), matches.misfit,
            novelty(arma::conv_to<arma::uvec>::from(home))};
}

}  // namespace vasc
