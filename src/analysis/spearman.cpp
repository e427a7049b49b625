#include "analysis/spearman.h"

#include "core/parallel.h"

namespace vasc {
namespace {

enum Row { kGene, kValue, kCount, kSums };

struct Entry {
    double value, count;
    const double* sums;
};
using Lists = std::vector<std::vector<Entry>>;  // one for each gene of a band

void append_columns(size_t gene, std::vector<Entry>& entries, size_t n_axes,
                    std::vector<double>& out) {
    std::sort(entries.begin(), entries.end(),
              [](const Entry& a, const Entry& b) { return a.value < b.value; });
    for (size_t i = 0; i < entries.size(); ++i) {
        if (i == 0 || entries[i].value != entries[i - 1].value) {
            out.insert(out.end(), {static_cast<double>(gene), entries[i].value, 0});
            out.resize(out.size() + n_axes);
        }
        double* column = &out[out.size() - kSums - n_axes];
        column[kCount] += entries[i].count;
        for (size_t d = 0; d < n_axes; ++d) column[kSums + d] += entries[i].sums[d];
    }
}

// `fill(band, lists)` supplies the entries of a band of genes.
template <class Fill>
arma::mat build_tally(Range genes, size_t n_axes, const Fill& fill) {
    constexpr size_t kBand = 256;
    std::vector<std::vector<double>> parts(count_pieces(genes.size(), kBand));
    parallel_ranges(genes.size(), kBand, [&](Range r) {
        const Range band{genes.begin + r.begin, genes.begin + r.end};
        Lists lists(band.size());
        fill(band, lists);
        for (size_t g = 0; g < band.size(); ++g) {
            append_columns(band.begin + g, lists[g], n_axes, parts[r.begin / kBand]);
        }
    });
    size_t size = 0;
    for (const auto& part : parts) size += part.size();
    arma::mat tally(kSums + n_axes, size / (kSums + n_axes), arma::fill::none);
    double* out = tally.memptr();
    for (const auto& part : parts) out = std::copy(part.begin(), part.end(), out);
    return tally;
}

// The first column of this gene or a later one.
size_t first_column(const arma::mat& tally, size_t gene) {
    size_t low = 0;
    for (size_t high = tally.n_cols; low < high;) {
        const size_t middle = (low + high) / 2;
        if (tally.at(kGene, middle) < static_cast<double>(gene)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

}  // namespace

arma::mat tally_cells(const std::vector<RawCell>& cells, Range genes, const arma::mat& ranks) {
    return build_tally(genes, ranks.n_rows, [&](Range band, Lists& lists) {
        for (size_t j = 0; j < cells.size(); ++j) {
            const RawCell& cell = cells[j];
            size_t i = std::lower_bound(cell.row, cell.row + cell.size, band.begin) - cell.row;
            for (; i < cell.size && static_cast<size_t>(cell.row[i]) < band.end; ++i) {
                if (!(cell.value[i] > 0)) continue;
                lists[cell.row[i] - band.begin].push_back({cell.value[i], 1, ranks.colptr(j)});
            }
        }
    });
}

arma::mat merge_tallies(const std::vector<arma::mat>& tallies, Range genes) {
    return build_tally(genes, tallies.front().n_rows - kSums, [&](Range band, Lists& lists) {
        for (const arma::mat& tally : tallies) {
            const size_t end = first_column(tally, band.end);
            for (size_t j = first_column(tally, band.begin); j < end; ++j) {
                const double* column = tally.colptr(j);
                lists[static_cast<size_t>(column[kGene]) - band.begin].push_back(
                    {column[kValue], column[kCount], column + kSums});
            }
        }
    });
}

// A gene's ranks are measured from its zeros' shared rank. The axes' ranks are centred, so that
// shift changes no covariance, and the zeros drop out of the sum.
arma::mat correlate(const arma::mat& tally, Range genes, size_t n_cells) {
    arma::mat out(tally.n_rows - kSums, genes.size(), arma::fill::zeros);
    parallel_each(genes.size(), 256, [&](size_t g) {
        const Range own{first_column(tally, genes.begin + g),
                        first_column(tally, genes.begin + g + 1)};
        double present = 0;
        for (size_t j = own.begin; j < own.end; ++j) present += tally.at(kCount, j);
        const double zeros = static_cast<double>(n_cells) - present, mean = present / 2;
        double below = zeros / 2, squares = zeros * mean * mean;
        for (size_t j = own.begin; j < own.end; ++j) {
            const double count = tally.at(kCount, j), rank = below + count / 2;
            squares += count * (rank - mean) * (rank - mean);
            out.col(g) += rank * tally.col(j).tail(out.n_rows);
            below += count;
        }
        out.col(g) *= squares > 0 ? 1 / std::sqrt(squares) : arma::datum::nan;
    });
    return out;
}

}  // namespace vasc
