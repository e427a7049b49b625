// The nearest labelled cells vote. Each weighs by a Gaussian of its distance in the latent space,
// times a power of how well its state matches the new cell's group. So the genes decide between
// types that the alignment confuses, and the neighbours between those that the genes leave open.
#pragma once

#include "labels/profiles.h"

namespace vasc {

// The labelled cells of a fit.
struct Voters {
    Matrix latent;
    Indices label;  // counted from 0; all 0 for numbers
    Vector value;   // empty, or the numbers that are transferred
    size_t n_labels = 1;
    size_t k = 1;  // how many vote
};

// For cells of the fit that it was not trained on, of which a model keeps only the codes: the mean
// place of the training cells with the nearest codes.
Matrix latent_from_codes(const Model& model, const Matrix& points);

// For each cell.
struct Votes {
    Indices winner;
    Vector share;     // the winner's; for numbers, the share of their variance that is explained
    Vector value;     // the weighted mean of the numbers
    Indices outside;  // 1 if the cells around it are unlabelled
    Matrix shares;    // labels x cells, if asked for
};

class Ballot {
  public:
    Ballot(Clusters states, Voters voters, const NoveltyOptions& options);
    // `misfit` is states x groups, and `groups` lists the columns of `latent`.
    Votes vote(const Matrix& latent, const std::vector<Indices>& groups, const Matrix& misfit,
               bool all_shares) const;

  private:
    void tally(const uint32_t* voters, const float* squares, size_t k, size_t cell,
               Votes& out) const;
    bool is_unlabelled(size_t state, size_t label) const;

    Clusters states_;
    Voters voters_;
    NoveltyOptions options_;
    Indices home_;        // each voter's state
    Vector labelled_;     // each state's number of voters
    Vector counts_;       // each label's
    Vector usual_;        // for each label, the share of the cells beside its voters that vote too
    IndexMatrix nearby_;  // for each state all states, nearest first
    float variance_ = 0;  // of the numbers
};

// The winner's share, halved at the novelty that is novel.
Vector confidence_of(const Votes& votes, const Vector& novelty);

}  // namespace vasc
