// What the trainer asks of a device: one whole minibatch at a time.
#pragma once

#include "core/sparse.h"
#include "layers/network.h"

namespace vasc {

// The cells to train on, with values in [0, 1].
struct TrainingSet {
    size_t n_cells = 0, n_genes = 0;
    Sparse by_cell;  // genes x cells, for a trained first layer

    // The rest serves a solved first layer.
    Sparse by_gene;          // cells x genes, the cells in random order
    Matrix scores;           // components x cells: the encoder's input
    Matrix noise;            // the standard deviation of the noise that training adds to each score
    Matrix excess;           // the part of each score that a cell owes to having shaped the axes
    IndexMatrix neighbours;  // neighbours x cells
    Matrix outline;        // the leading scores on the map's scale, at least as many as it has axes
    Matrix anchors;        // latent x cells: where the map starts, and is loosely held
    Indices batch;         // for each cell, or empty
    size_t n_batches = 0;  // 0 without batches
    std::vector<double> inclusion;  // for each gene, the chance that a step decodes it
    float structure = 0;            // the cross-entropy that structure can explain, per cell
};

// Noise within a step is a function of these positions (see core/random.h):
//   dropout  uniform(subkey(make_key(seed, kDropout, step), gene), slot) < dropout drops the input
//   latent   normal(subkey(make_key(seed, kLatent, step), slot), dimension)
//   gate     uniform(subkey(make_key(seed, kGate, step), gene), slot)
// where slot is the cell's place in `cells`.
struct Minibatch {
    size_t step = 0;
    // With a neighbour term, the second half are the first half's partners.
    Indices cells;
    // The leading cells that are decoded. With a solved first layer they are consecutive cells,
    // wrapping round at the end.
    size_t n_decoded = 0;
    Indices genes;                   // increasing; empty for all
    std::vector<float> gene_weight;  // one over each gene's chance of being drawn
    float temperature = 1;
    // Weights of the terms that act on the map directly; cpu/layout_terms.h describes them.
    float coarse_weight = 0, fine_weight = 0, distance_weight = 0, anchor_weight = 0;
    simd::UpdateRule rule;
};

// Means over the cells of a minibatch, already weighted, so that they sum to the loss.
enum LossPart { kReconstruction, kKl, kL1, kNeighbour, kDistance, kAnchor, kLossParts };
using Loss = arma::vec::fixed<kLossParts>;

class Backend {
  public:
    virtual ~Backend() = default;
    // Updates the weights, and returns the loss from before the update.
    virtual Loss step(const Minibatch& batch) = 0;
    // Brings the Weights that the back end was made with up to date.
    virtual void fetch_weights() = 0;
};

}  // namespace vasc
