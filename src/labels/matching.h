// Matches a batch's groups to the reference's states, gene by gene, and says how novel each is.
//
// In logs, a group is its state plus its lab's effect plus a rest. Labs move many genes by a
// little, in all types alike. Types differ in a few genes by a lot. So a group is novel if, once
// the lab is taken off, its strongest markers are not those of its state, or its profile is
// unlike the state's as a whole.
#pragma once

#include "labels/profiles.h"

namespace vasc {

struct Matches {
    Matrix misfit;   // states x groups: one less their correlation, without the lab
    Vector novelty;  // for each group
};

class Matcher {
  public:
    Matcher(const States& states, const NoveltyOptions& options);
    Matches match(const Pooled& groups) const;

  private:
    void weigh_genes(const Vector& counts);
    Matrix logs_of(const Matrix& shares) const;
    Matrix standardised(const Matrix& logs) const;
    Matrix markers_of(const Matrix& logs) const;
    Matrix squared_distances(const Matrix& logs) const;
    Matrix beyond_chance_and_lab(const Pooled& groups, const Matrix& expected,
                                 const Matrix& lab) const;

    NoveltyOptions options_;
    Matrix logs_;              // genes x states
    Vector constancy_;         // how high a gene is in every state; these sum to 1
    Vector mean_;              // over the types
    Vector weight_;            // how much a gene tells them apart
    Matrix standard_;          // states x genes
    Matrix between_;           // the states' squared distances
    float usual_between_ = 1;  // their mean over pairs of types
};

}  // namespace vasc
