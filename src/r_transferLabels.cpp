// Bindings for R/novelty.R and R/transferLabels.R.
#include <optional>

#include "labels/novelty.h"
#include "labels/vote.h"
#include "r_model.h"

using Rcpp::List;
using Rcpp::Named;
using namespace vasc;

namespace {

// list(trained, codes, label, value, n_labels, k). The voters are the `trained` columns of the
// model's latent space, and then the cells of the `codes`.
Voters as_voters(const Model& model, const List& given, int n_threads) {
    const Indices trained = r::as_indices(given["trained"], model.atlas.latent.n_cols);
    const auto codes = r::load<Matrix>(given["codes"]);
    r::require(codes.n_rows == model.n_latent, r::kMisfitCells);
    Voters voters{columns_of(model.atlas.latent, trained),
                  {},
                  Rcpp::as<Vector>(given["value"]),
                  given["n_labels"],
                  given["k"]};
    voters.label = r::as_indices(given["label"], voters.n_labels);
    if (!codes.empty()) {
        const Matrix others =
            r::compute(n_threads, [&] { return latent_from_codes(model, codes); });
        voters.latent = arma::join_rows(voters.latent, others);
    }
    const size_t n = voters.latent.n_cols;
    r::require(n > 0 && voters.k > 0 && voters.label.size() == n &&
                   (voters.value.empty() || voters.value.n_elem == n),
               "The labels do not fit the model's cells.");
    return voters;
}

List wrap_votes(const Votes& votes, const Vector& novelty) {
    const Rcpp::IntegerVector winner(votes.winner.begin(), votes.winner.end());
    return List::create(
        Named("winner") = winner + 1, Named("value") = r::wrap_vector(votes.value),
        Named("confidence") = r::wrap_vector(confidence_of(votes, novelty)),
        Named("unlabelled") = Rcpp::LogicalVector(votes.outside.begin(), votes.outside.end()),
        Named("shares") = r::wrap_rows(votes.shares), Named("novelty") = r::wrap_vector(novelty));
}

}  // namespace

// As a new model has them.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_novelty_options() { return List(r::save(Model{}))["novelty"]; }

// Judges batches in turn, and with `voters` labels their cells. `batch_at(i)` gives the i-th as
// list(latent, sampled, sample, alone), so that only one is in memory at a time. `alone` is NULL,
// or a novelty that stands in for that of the groups.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_judge_batches(const Rcpp::List& engine, const Rcpp::IntegerVector& roles,
                             const Rcpp::Function& batch_at, int n_batches,
                             const Rcpp::Nullable<Rcpp::List>& voters, bool all_shares,
                             int n_threads) {
    const Model model = r::load_model(engine);
    const std::vector<int> role = r::as_roles(roles, model.n_genes());
    const States states = r::compute(n_threads, [&] { return find_states(model, role); });
    std::optional<Ballot> ballot;
    if (voters.isNotNull()) {
        ballot.emplace(states.clusters, as_voters(model, List(voters), n_threads), model.novelty);
    }
    List out(n_batches);
    for (int i = 0; i < n_batches; ++i) {
        const List batch = batch_at(i + 1);
        const Matrix latent = r::from_rows(batch["latent"]);
        const Indices sampled = r::as_indices(batch["sampled"], latent.n_cols);
        const r::NewCells sample(model, batch["sample"]);
        r::require(latent.n_rows == model.atlas.latent.n_rows && !sampled.empty() &&
                       sampled.size() == sample.input.cells.size(),
                   r::kMisfitCells);
        JudgedBatch judged;
        Votes votes;
        with_threads(n_threads, [&] {
            judged = judge_batch(model, states, prepare(sample.input), sampled, latent);
            if (ballot) votes = ballot->vote(latent, judged.groups, judged.misfit, all_shares);
        });
        if (!Rf_isNull(batch["alone"])) judged.novelty = Rcpp::as<Vector>(batch["alone"]);
        r::require(judged.novelty.n_elem == latent.n_cols, r::kMisfitCells);
        out[i] = ballot ? wrap_votes(votes, judged.novelty)
                        : List::create(Named("novelty") = r::wrap_vector(judged.novelty));
    }
    return out;
}
