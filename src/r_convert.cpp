#include "r_convert.h"

namespace vasc::r {
namespace {

using Rcpp::List;

constexpr const char* kBrokenMatrix =
    "The sparse matrix is damaged: its slots do not fit together. Run methods::validObject(x).";

void add_cells(const List& block, size_t n_rows, std::vector<RawCell>& out) {
    const Rcpp::S4 x = block["x"];
    SEXP starts = x.slot("p"), rows = x.slot("i"), values = x.slot("x");
    require(TYPEOF(starts) == INTSXP && TYPEOF(rows) == INTSXP && TYPEOF(values) == REALSXP &&
                Rf_xlength(starts) > 0 && Rf_xlength(rows) == Rf_xlength(values),
            kBrokenMatrix);
    const Rcpp::IntegerVector cells = block["cells"];
    for (const int cell : cells) {
        require(cell >= 1 && cell < Rf_xlength(starts), kBrokenMatrix);
        const int begin = INTEGER(starts)[cell - 1], end = INTEGER(starts)[cell];
        require(begin >= 0 && begin <= end && end <= Rf_xlength(rows), kBrokenMatrix);
        const int* row = INTEGER(rows) + begin;
        const auto size = static_cast<size_t>(end - begin);
        require(std::adjacent_find(row, row + size, std::greater_equal<>()) == row + size &&
                    (size == 0 || (row[0] >= 0 && static_cast<size_t>(row[size - 1]) < n_rows)),
                kBrokenMatrix);
        out.push_back({row, REAL(values) + begin, size});
    }
}

GeneLists as_gene_lists(const List& lists, const Input& input) {
    const Matrix measured = from_rows(lists["measured"]);
    GeneLists out{as_indices(lists["of_cell"], measured.n_rows), measured};
    require(out.of_cell.size() == input.cells.size() && measured.n_cols == input.n_genes,
            "There must be a list of genes for each cell.");
    return out;
}

}  // namespace

void require(bool ok, const char* message) {
    if (!ok) throw std::invalid_argument(message);
}

Rcpp::NumericMatrix wrap_rows(const Matrix& x) {
    Rcpp::NumericMatrix out = Rcpp::no_init(static_cast<int>(x.n_cols), static_cast<int>(x.n_rows));
    double* values = out.begin();
    for (size_t j = 0; j < x.n_cols; ++j) {
        for (size_t i = 0; i < x.n_rows; ++i) values[i * x.n_cols + j] = x.at(i, j);
    }
    return out;
}

Matrix from_rows(const Rcpp::NumericMatrix& x) {
    Matrix out(x.ncol(), x.nrow(), arma::fill::none);
    const double* values = x.begin();
    for (size_t j = 0; j < out.n_cols; ++j) {
        for (size_t i = 0; i < out.n_rows; ++i) {
            out.at(i, j) = static_cast<float>(values[i * out.n_cols + j]);
        }
    }
    return out;
}

Indices as_indices(const Rcpp::IntegerVector& x, size_t n) {
    Indices out;
    for (const int i : x) {
        require(i >= 1 && static_cast<size_t>(i) <= n, "An index is out of range.");
        out.push_back(i - 1);
    }
    return out;
}

std::vector<RawCell> as_cells(const List& blocks, size_t n_rows) {
    std::vector<RawCell> cells;
    for (R_xlen_t i = 0; i < blocks.size(); ++i) add_cells(blocks[i], n_rows, cells);
    return cells;
}

std::vector<int> as_roles(SEXP roles, size_t n_genes) {
    auto out = Rcpp::as<std::vector<int>>(roles);
    for (const int role : out) {
        require(role >= kUnknown && role < static_cast<int64_t>(n_genes),
                "The model is damaged: its genes do not fit its layers.");
    }
    return out;
}

Input as_input(const List& blocks, const List& reading) {
    Input input;
    input.n_genes = reading["n_genes"];
    input.role = as_roles(reading["role"], input.n_genes);
    input.logged = reading["logged"];
    input.log_base = reading["log_base"];
    input.measured_share = reading["measured_share"];
    input.depth = reading["depth"];
    input.molecule_quantile = reading["molecule_quantile"];
    input.partial = Rcpp::as<std::vector<bool>>(reading["partial"]);
    require((input.partial.empty() || input.partial.size() == input.role.size()) &&
                input.molecule_quantile >= 0 && input.molecule_quantile < 1,
            "The model is damaged: its units do not fit its genes.");
    input.cells = as_cells(blocks, input.role.size());
    if (reading.containsElementNamed("gene_lists")) {
        input.gene_lists = as_gene_lists(reading["gene_lists"], input);
    }
    return input;
}

Design as_design(const List& design, size_t n_cells) {
    const Rcpp::IntegerMatrix batches = design["batches"];
    Design out{IndexMatrix(batches.ncol(), n_cells), from_rows(design["covariates"]), {}};
    require(static_cast<size_t>(batches.nrow()) == n_cells && out.covariates.n_cols == n_cells,
            "There must be batches and covariates for each cell.");
    const Indices levels = as_indices(batches, std::numeric_limits<int>::max());
    for (size_t i = 0; i < levels.size(); ++i) out.batches.at(i / n_cells, i % n_cells) = levels[i];
    if (design.containsElementNamed("labels")) {
        out.labels = as_indices(design["labels"], std::numeric_limits<int>::max());
        require(out.labels.size() == n_cells, "There must be a label for each cell.");
    }
    return out;
}

}  // namespace vasc::r
