#include "statistics/spearman.h"

#include "core/parallel.h"

namespace vasc {
namespace {

// Genes are gathered in this many bands, so that a thread holds only a share of the values.
constexpr size_t kBands = 64;

struct Entry {
    double value;
    size_t cell;
};
using Gene = std::vector<Entry>;  // its non-zero values

std::vector<Gene> gather(const std::vector<RawCell>& cells, const arma::uvec& used,
                         const arma::vec& divisors, Range band) {
    std::vector<Gene> genes(band.size());
    for (const size_t j : used) {
        const RawCell& cell = cells[j];
        size_t i = std::lower_bound(cell.row, cell.row + cell.size, band.begin) - cell.row;
        for (; i < cell.size && static_cast<size_t>(cell.row[i]) < band.end; ++i) {
            // A division, so that equal shares of different totals tie exactly.
            const double value = cell.value[i] / divisors[j];
            if (value > 0) genes[cell.row[i] - band.begin].push_back({value, j});
        }
    }
    return genes;
}

// `gene` is sorted. The axis's ranks are centred, so the gene's may be measured from its zeros'
// shared rank, and the zeros drop out of the covariance. A run of t ties above b other values adds
// b t (b + t) / 4 to the sum of squared centred ranks.
double correlate_sorted(const Gene& gene, const double* ranks, double n_cells) {
    double below = 0, products = 0, total = 0, squares = 0;
    for (size_t i = 0; i < gene.size();) {
        double ties = 0, sum = 0;
        for (const double value = gene[i].value; i < gene.size() && gene[i].value == value; ++i) {
            const double rank = ranks[gene[i].cell];
            if (std::isnan(rank)) continue;
            ties += 1;
            sum += rank;
        }
        products += (below + ties / 2) * sum;
        total += sum;
        squares += below * ties * (below + ties) / 4;
        below += ties;
    }
    const double zeros = n_cells - below;
    squares += zeros * below * n_cells / 4;
    return squares > 0 ? (products + zeros / 2 * total) / std::sqrt(squares) : arma::datum::nan;
}

}  // namespace

arma::mat correlate(const std::vector<RawCell>& cells, size_t n_genes, const arma::vec& divisors,
                    const arma::mat& ranks) {
    arma::uvec n_axes(ranks.n_rows, arma::fill::zeros);
    std::vector<double> n_cells;
    for (size_t axis = 0; axis < ranks.n_cols; ++axis) {
        const arma::uvec known = arma::find_finite(ranks.col(axis));
        n_axes(known) += 1;
        n_cells.push_back(static_cast<double>(known.n_elem));
    }
    const arma::uvec used = arma::find(n_axes);
    arma::mat out(ranks.n_cols, n_genes);
    parallel_ranges(n_genes, count_pieces(n_genes, kBands), [&](Range band) {
        size_t column = band.begin;
        for (Gene& gene : gather(cells, used, divisors, band)) {
            std::sort(gene.begin(), gene.end(),
                      [](const Entry& a, const Entry& b) { return a.value < b.value; });
            for (size_t axis = 0; axis < ranks.n_cols; ++axis) {
                out(axis, column) = correlate_sorted(gene, ranks.colptr(axis), n_cells[axis]);
            }
            ++column;
        }
    });
    return out;
}

}  // namespace vasc
