// Mutual nearest neighbours say where each part of a batch would move. The batch moves as a whole
// by their consensus, and a part moves further only if that looks like a batch effect: if it is
// large neither beside the whole move nor beside the differences between types.
#include "corrections/alignment.h"

#include "linalg/nearest.h"
#include "linalg/product.h"

namespace vasc {
namespace {

constexpr size_t kNeighbours = 20, kCellsPerLandmark = 15, kMostLandmarks = 60;
constexpr size_t kMostCells = 4000, kMatchedComponents = 32;
constexpr int kWholeRounds = 2, kLocalRounds = 4;

// The bounds below are on squared lengths.
// Chance alone moves a part by this share of the spread of its cells.
constexpr float kChance = 0.1F;
// A part's own move, beside the whole move, and beside its distance from the batch's centre.
constexpr float kBesideWhole = 6, kBesideExtent = 0.25F, kAtCentre = 0.03F;
// The whole move, beside the variance of the types that are shared.
constexpr float kBesideShared = 10;
// One small group fits in many places. The shared types must hold this share of the reference's
// variance between groups, or else this share of its cells.
constexpr float kLeastVariety = 0.5F, kLeastCoverage = 0.35F;
// The matched cells at which a part's own move is half believed.
constexpr float kPriorCells = 0.25F;

Matrix leading(const Matrix& x) {
    return x.head_rows(std::min<size_t>(kMatchedComponents, x.n_rows));
}

Vector squared_lengths(const Matrix& x) { return arma::sum(arma::square(leading(x)), 0).t(); }

Clusters parts_of(const Matrix& cells) {
    return find_clusters(cells,
                         std::clamp<size_t>(cells.n_cols / kCellsPerLandmark, 1, kMostLandmarks));
}

// Near 1 well below the bound, and near 0 well above it.
float within(float square, float bound) {
    return 1 / (1 + std::pow(square / (std::max(bound, 0.0F) + 1e-12F), 4.0F));
}

// For each part, over the pairs that its cells are in.
struct Matches {
    Vector count;
    Matrix own, partner;  // the mean of the batch's cells, unmoved, and of their partners
    float coverage;       // the share of the reference that is in pairs, of as many as could be
};

// `weight` is parts x cells.
Matches match(const Matrix& reference, const Matrix& cells, const Matrix& weight,
              const Matrix& moves) {
    const Matrix known = leading(reference), moved = leading(cells + times(moves, weight));
    const size_t k = std::clamp<size_t>(std::min(known.n_cols, moved.n_cols) / 10, 1, kNeighbours);
    const IndexMatrix there = find_nearest(known, moved, k).index;
    const IndexMatrix back = find_nearest(moved, known, k).index;
    const float each = 1 / static_cast<float>(k);
    Matrix partners(arma::size(cells), arma::fill::zeros);
    Vector count(cells.n_cols, arma::fill::zeros), paired(known.n_cols, arma::fill::zeros);
    for (size_t j = 0; j < cells.n_cols; ++j) {
        for (size_t i = 0; i < k; ++i) {
            const uint32_t other = there.at(i, j), *theirs = back.colptr(other);
            if (std::find(theirs, theirs + k, j) == theirs + k) continue;
            add_scaled(reference.colptr(other), each, cells.n_rows, partners.colptr(j));
            count[j] += each;
            paired[other] = 1;
        }
    }
    const Vector total = times(weight, count) + 1e-9F;
    const float possible = std::min<float>(known.n_cols, static_cast<float>(k * moved.n_cols) / 3);
    return {total, scale_columns(times_t(scale_columns(cells, count), weight), 1 / total),
            scale_columns(times_t(partners, weight), 1 / total), arma::accu(paired) / possible};
}

// The weights of the parts in a robust mean of their moves, near their geometric median.
Vector consensus(const Matrix& moves, const Vector& count, float noise) {
    constexpr int kRounds = 10;
    constexpr float kPower = 0.6F;  // 0.5 gives the median itself
    Vector weight = arma::normalise(count, 1);
    for (int round = 0; round < kRounds; ++round) {
        const Vector apart = squared_lengths(moves.each_col() - Vector(times(moves, weight)));
        weight = arma::normalise(count / arma::pow(apart + noise + 1e-12F, kPower), 1);
    }
    return weight;
}

struct Proposal {
    Vector whole;
    Matrix local;  // each part's move beyond that
    float shared;  // the variance between parts that both batches have
};

Proposal propose(const Matches& m, float noise) {
    const Matrix wanted = m.partner - m.own;
    const Vector weight = consensus(wanted, m.count, noise), whole = times(wanted, weight);
    const float size = squared_lengths(whole)[0];
    const Matrix own = m.own.each_col() - Vector(times(m.own, weight));
    const Matrix partner = m.partner.each_col() - Vector(times(m.partner, weight));
    const Vector apart = squared_lengths(partner - own);
    const Vector extent = squared_lengths(own) + squared_lengths(partner);
    Vector trust(weight.n_elem);
    for (size_t i = 0; i < trust.n_elem; ++i) {
        trust[i] = within(apart[i], kBesideWhole * std::max(0.0F, size - noise) + noise / 2) *
                   within(apart[i], kBesideExtent * extent[i] + kAtCentre * size + noise);
    }
    return {whole, scale_columns(partner - own, trust % m.count / (m.count + kPriorCells)),
            arma::dot(arma::normalise(m.count % trust, 1), extent - apart) / 2};
}

Matrix thinned(const Matrix& x) { return columns_of(x, evenly_spaced(x.n_cols, kMostCells)); }

}  // namespace

Alignment align(const Matrix& all_reference, const Matrix& all_cells) {
    const Matrix reference = thinned(all_reference), cells = thinned(all_cells);
    const Clusters parts = parts_of(cells);
    const Landmarks landmarks = landmarks_at(parts);
    const Matrix weight = blend(landmarks, cells);
    const float noise = kChance * parts.spread;
    Matrix moves(arma::size(landmarks.places), arma::fill::zeros);
    Matches matches;
    Proposal proposal;
    for (int round = 0; round < kWholeRounds + kLocalRounds; ++round) {
        matches = match(reference, cells, weight, moves);
        proposal = propose(matches, noise);
        moves.each_col() = proposal.whole;
        if (round >= kWholeRounds) moves += proposal.local;
    }
    const float spread = parts_of(leading(reference)).spread + 1e-12F;
    const float variety =
        arma::mean(squared_lengths(reference.each_col() - arma::mean(reference, 1))) - spread;
    const float evidence =
        within(squared_lengths(proposal.whole)[0], kBesideShared * proposal.shared + noise) *
        std::max(within(kLeastVariety * variety, proposal.shared),
                 within(kLeastCoverage * kLeastCoverage, matches.coverage * matches.coverage));
    moves *= evidence;
    const float usual = arma::dot(arma::normalise(parts.sizes, 1), squared_lengths(moves));
    const Vector density = matches.count / (arma::sum(weight, 1) + 1e-9F);
    const Vector support =
        arma::clamp(density / arma::dot(arma::normalise(matches.count, 1), density), 0, 1);
    return {{landmarks, moves}, evidence, std::sqrt(usual / spread), evidence * support};
}

}  // namespace vasc
