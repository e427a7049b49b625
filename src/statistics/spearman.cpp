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

// A stretch's prominence is its height above the higher of the lowest stretches on its two sides.
Trend highest_peak(const arma::vec& means) {
    // Rounding must not turn a level run into a peak.
    constexpr double kLevel = 1e-9;
    Trend out;
    out.peak = 0;
    for (size_t s = 1; s + 1 < means.n_elem; ++s) {
        const double base = std::max(means.head(s).min(), means.tail(means.n_elem - s - 1).min());
        if (means[s] - base <= out.peak + kLevel) continue;
        out.peak = means[s] - base;
        out.stretch = static_cast<double>(s);
    }
    return out;
}

// One column of the axes.
struct Axis {
    const double* rank;
    const int* stretch;
    arma::vec sizes;  // of the stretches
    double n_cells;
};

// `gene` is sorted. Its ranks are measured from its zeros' shared rank, so that the zeros drop out
// of all sums. A run of t ties above b other values adds b t (b + t) / 4 to the sum of squared
// centred ranks.
Trend follow_sorted(const Gene& gene, const Axis& axis) {
    const auto known = [&](const Entry& entry) { return !std::isnan(axis.rank[entry.cell]); };
    const double zeros =
        axis.n_cells - static_cast<double>(std::count_if(gene.begin(), gene.end(), known));
    arma::vec sums(axis.sizes.n_elem, arma::fill::zeros);
    double below = zeros, products = 0, squares = 0;
    for (auto run = gene.begin(); run != gene.end();) {
        const auto end = std::find_if(
            run, gene.end(), [value = run->value](const Entry& e) { return e.value != value; });
        const auto ties = static_cast<double>(std::count_if(run, end, known));
        const double rank = below + (ties - zeros) / 2;
        for (; run != end; ++run) {
            if (!known(*run)) continue;
            products += rank * axis.rank[run->cell];
            sums[axis.stretch[run->cell]] += rank;
        }
        squares += below * ties * (below + ties) / 4;
        below += ties;
    }
    if (squares == 0) return {};
    Trend out = highest_peak(sums / axis.sizes / std::sqrt(squares / axis.n_cells));
    out.covariance = products / std::sqrt(squares);
    return out;
}

}  // namespace

std::vector<Trend> follow_genes(const std::vector<RawCell>& cells, size_t n_genes,
                                const arma::vec& divisors, const arma::mat& ranks,
                                const arma::Mat<int>& stretches) {
    arma::uvec n_axes(ranks.n_rows, arma::fill::zeros);
    std::vector<Axis> axes;
    for (size_t a = 0; a < ranks.n_cols; ++a) {
        const arma::uvec known = arma::find_finite(ranks.col(a));
        n_axes(known) += 1;
        arma::vec sizes(stretches.col(a).max() + 1, arma::fill::zeros);
        for (const size_t j : known) ++sizes[stretches(j, a)];
        axes.push_back({ranks.colptr(a), stretches.colptr(a), sizes, arma::accu(sizes)});
    }
    const arma::uvec used = arma::find(n_axes);
    std::vector<Trend> out(axes.size() * n_genes);
    parallel_ranges(n_genes, count_pieces(n_genes, kBands), [&](Range band) {
        size_t at = band.begin * axes.size();
        for (Gene& gene : gather(cells, used, divisors, band)) {
            std::sort(gene.begin(), gene.end(),
                      [](const Entry& a, const Entry& b) { return a.value < b.value; });
            for (const Axis& axis : axes) out[at++] = follow_sorted(gene, axis);
        }
    });
    return out;
}

}  // namespace vasc
