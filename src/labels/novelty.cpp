#include "labels/novelty.h"

#include "linalg/nearest.h"

namespace vasc {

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
    const Clusters groups =
        find_groups(arma::join_cols(columns_of(latent, sampled), own), model.novelty);
    const size_t n_groups = groups.sizes.n_elem;
    const Matches matches =
        Matcher(states, model.novelty)
            .match(pool(states, sample, members_of(groups.home, n_groups), model.depth));
    Indices home = nearest_of(groups.centres.head_rows(latent.n_rows), latent);
    for (size_t j = 0; j < sampled.size(); ++j) home[sampled[j]] = groups.home[j];
    return {members_of(home, n_groups), matches.misfit,
            matches.novelty(arma::conv_to<arma::uvec>::from(home))};
}

}  // namespace vasc
