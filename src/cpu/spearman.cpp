#include "cpu/spearman.h"

#include "core/parallel.h"

namespace vasc {
namespace {

// Ranks are measured from the zeros' shared rank. The axes' ranks are centred, so that shift
// changes no covariance, and the zeros drop out of the sum.
arma::vec correlate(std::vector<GeneValue>& gene, const arma::mat& ranks) {
    std::sort(gene.begin(), gene.end(),
              [](const GeneValue& a, const GeneValue& b) { return a.value < b.value; });
    const auto n = static_cast<double>(ranks.n_cols), zeros = n - static_cast<double>(gene.size());
    arma::vec covariance(ranks.n_rows, arma::fill::zeros);
    double squares = zeros * (n - zeros) * (n - zeros) / 4;
    for (size_t first = 0, last = 0; first < gene.size(); first = last) {
        while (last < gene.size() && gene[last].value == gene[first].value) ++last;
        const double rank = (zeros + static_cast<double>(first + last)) / 2;
        const double centred = rank - (n - zeros) / 2;
        squares += static_cast<double>(last - first) * centred * centred;
        for (size_t i = first; i < last; ++i) {
            const double* axis = ranks.colptr(gene[i].cell);
            for (size_t d = 0; d < ranks.n_rows; ++d) covariance[d] += rank * axis[d];
        }
    }
    return covariance * (squares > 0 ? 1 / std::sqrt(squares) : arma::datum::nan);
}

}  // namespace

arma::mat spearman(const std::vector<RawCell>& cells, size_t n_genes, const arma::mat& ranks) {
    arma::mat out(ranks.n_rows, n_genes);
    parallel_ranges(n_genes, 256, [&](Range band) {
        std::vector<std::vector<GeneValue>> genes(band.size());
        for (size_t j = 0; j < cells.size(); ++j) {
            const RawCell& cell = cells[j];
            size_t i = std::lower_bound(cell.row, cell.row + cell.size, band.begin) - cell.row;
            for (; i < cell.size && static_cast<size_t>(cell.row[i]) < band.end; ++i) {
                if (!(cell.value[i] > 0)) continue;
                genes[cell.row[i] - band.begin].push_back({cell.value[i], static_cast<uint32_t>(j)});
            }
        }
        for (size_t g = 0; g < band.size(); ++g) out.col(band.begin + g) = correlate(genes[g], ranks);
    });
    return out;
}

}  // namespace vasc
