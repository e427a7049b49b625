// Bindings that make a dgCMatrix from dense values, triplets or compressed columns.
#include <climits>
#include <numeric>
#include <stdexcept>

#include "core/parallel.h"

using Rcpp::IntegerVector;
using Rcpp::NumericVector;
using namespace vasc;

namespace {

double as_value(double x) { return x; }
double as_value(int x) { return x == NA_INTEGER ? NA_REAL : x; }

// The values of an R vector, which threads may read without calling R.
class Values {
  public:
    explicit Values(SEXP x) {
        switch (TYPEOF(x)) {
            case REALSXP:
                real_ = REAL_RO(x);
                break;
            case INTSXP:
                whole_ = INTEGER_RO(x);
                break;
            case LGLSXP:
                whole_ = LOGICAL_RO(x);
                break;
            default:
                Rcpp::stop("values must be numeric or logical");
        }
    }

    template <class Use>
    void visit(size_t offset, const Use& use) const {
        real_ ? use(real_ + offset) : use(whole_ + offset);
    }

  private:
    const double* real_ = nullptr;
    const int* whole_ = nullptr;
};

Rcpp::S4 as_sparse(const IntegerVector& i, const IntegerVector& p, const NumericVector& x,
                   int n_rows) {
    Rcpp::S4 result("dgCMatrix");
    result.slot("i") = i;
    result.slot("p") = p;
    result.slot("x") = x;
    result.slot("Dim") = IntegerVector::create(n_rows, p.size() - 1);
    return result;
}

size_t total_of(const std::vector<size_t>& lengths) {
    return std::accumulate(lengths.begin(), lengths.end(), size_t{0});
}

// Columns of known lengths. Threads may fill different ones at once.
class Columns {
  public:
    explicit Columns(const std::vector<size_t>& lengths) : p_(lengths.size() + 1) {
        const size_t total = total_of(lengths);
        if (total > INT_MAX) Rcpp::stop("one sparse matrix cannot hold so many values");
        std::partial_sum(lengths.begin(), lengths.end(), p_.begin() + 1);
        next_.assign(p_.begin(), p_.end() - 1);
        starts_ = p_.begin();
        i_ = IntegerVector(Rcpp::no_init(static_cast<R_xlen_t>(total)));
        x_ = NumericVector(Rcpp::no_init(static_cast<R_xlen_t>(total)));
        rows_ = i_.begin();
        values_ = x_.begin();
    }

    void add(size_t row, size_t column, double value) {
        const int at = next_[column]++;
        rows_[at] = static_cast<int>(row);
        values_[at] = value;
    }

    // Sorts a column, adds up repeated rows, and drops zeros and rows below 0.
    void tidy(size_t column) {
        const int begin = starts_[column], end = next_[column];
        sort(begin, end);
        int kept = begin;
        for (int at = begin; at < end;) {
            const int row = rows_[at];
            double sum = values_[at];
            while (++at < end && rows_[at] == row) sum += values_[at];
            rows_[kept] = row;
            values_[kept] = sum;
            kept += sum != 0 && row >= 0;
        }
        next_[column] = kept;
    }

    Rcpp::S4 wrap(int n_rows) const {
        std::vector<size_t> lengths(next_.size());
        for (size_t j = 0; j < next_.size(); ++j) lengths[j] = next_[j] - starts_[j];
        if (std::equal(next_.begin(), next_.end(), starts_ + 1)) {
            return as_sparse(i_, p_, x_, n_rows);
        }
        const Columns closed(lengths);
        for (size_t j = 0; j < next_.size(); ++j) {
            std::copy_n(rows_ + starts_[j], lengths[j], closed.rows_ + closed.starts_[j]);
            std::copy_n(values_ + starts_[j], lengths[j], closed.values_ + closed.starts_[j]);
        }
        return as_sparse(closed.i_, closed.p_, closed.x_, n_rows);
    }

  private:
    void sort(int begin, int end) {
        if (std::is_sorted(rows_ + begin, rows_ + end)) return;
        // Cell Ranger writes rows in descending order.
        std::reverse(rows_ + begin, rows_ + end);
        std::reverse(values_ + begin, values_ + end);
        if (std::is_sorted(rows_ + begin, rows_ + end)) return;
        std::vector<std::pair<int, double>> pairs(end - begin);
        for (int at = begin; at < end; ++at) pairs[at - begin] = {rows_[at], values_[at]};
        std::sort(pairs.begin(), pairs.end(),
                  [](const auto& a, const auto& b) { return a.first < b.first; });
        for (int at = begin; at < end; ++at) std::tie(rows_[at], values_[at]) = pairs[at - begin];
    }

    IntegerVector p_, i_;
    NumericVector x_;
    std::vector<int> next_;
    int *starts_, *rows_;
    double* values_;
};

// Calls use(k) where get(k) is not zero. Zeros fall at random, so they are passed without a branch.
template <class Get, class Use>
void each_nonzero(Range range, const Get& get, const Use& use) {
    constexpr size_t kStride = 512;
    size_t found[kStride];
    for (size_t first = range.begin; first < range.end; first += kStride) {
        size_t n = 0;
        for (size_t k = first, end = std::min(first + kStride, range.end); k < end; ++k) {
            found[n] = k;
            n += get(k) != 0;
        }
        for (size_t f = 0; f < n; ++f) use(found[f]);
    }
}

// walk(range, add) calls add(row, column, value) on the entries of a range of columns, rows rising.
template <class Walk>
Rcpp::S4 from_dense(int n_rows, size_t n_cols, size_t width, int n_threads, const Walk& walk) {
    const auto pass = [&](const auto& add) {
        with_threads(n_threads, [&] {
            parallel_ranges(n_cols, width, [&](Range range) { walk(range, add); });
        });
    };
    std::vector<size_t> lengths(n_cols);
    pass([&](size_t, size_t column, double) { ++lengths[column]; });
    Columns columns(lengths);
    pass([&](size_t row, size_t column, double value) { columns.add(row, column, value); });
    return columns.wrap(n_rows);
}

// visit(j, use) calls use() with a pointer to column j.
template <class Visit>
Rcpp::S4 from_dense_columns(int n_rows, size_t n_cols, int n_threads, const Visit& visit) {
    return from_dense(n_rows, n_cols, 64, n_threads, [&](Range range, const auto& add) {
        for (size_t j = range.begin; j < range.end; ++j) {
            visit(j, [&](const auto* x) {
                each_nonzero(
                    {0, static_cast<size_t>(n_rows)}, [&](size_t i) { return x[i]; },
                    [&](size_t i) { add(i, j, as_value(x[i])); });
            });
        }
    });
}

// An index that counts from `first`, counted from 0.
size_t checked(int index, int first, size_t n) {
    const auto at = static_cast<size_t>(static_cast<int64_t>(index) - first);
    if (at >= n) throw std::out_of_range("an index is missing or out of range");
    return at;
}

int count_rows(const IntegerVector& rows) {
    return rows.size() == 0 ? 0 : *std::max_element(rows.begin(), rows.end()) + 1;
}

}  // namespace

// The chosen columns of a matrix, or its chosen rows as columns.
// [[Rcpp::export(rng = false)]]
Rcpp::S4 cpp_sparse_from_dense(SEXP x, const Rcpp::IntegerVector& cells, bool transposed,
                               int n_threads) {
    const Values values(x);
    const int n_rows = Rf_nrows(x), n_cols = Rf_ncols(x);
    const auto stride = static_cast<size_t>(n_rows);
    std::vector<size_t> chosen;
    for (const int cell : cells) chosen.push_back(checked(cell, 1, transposed ? n_rows : n_cols));
    if (!transposed) {
        return from_dense_columns(n_rows, chosen.size(), n_threads, [&](size_t j, const auto& use) {
            values.visit(chosen[j] * stride, use);
        });
    }
    return from_dense(n_cols, chosen.size(), 512, n_threads, [&](Range range, const auto& add) {
        for (int gene = 0; gene < n_cols; ++gene) {
            values.visit(gene * stride, [&](const auto* row) {
                each_nonzero(
                    range, [&](size_t j) { return row[chosen[j]]; },
                    [&](size_t j) { add(gene, j, as_value(row[chosen[j]])); });
            });
        }
    });
}

// [[Rcpp::export(rng = false)]]
Rcpp::S4 cpp_sparse_from_list(const Rcpp::List& columns, int n_rows, int n_threads) {
    std::vector<Values> values;
    for (SEXP column : columns) {
        if (Rf_xlength(column) != n_rows) Rcpp::stop("columns differ in length");
        values.emplace_back(column);
    }
    return from_dense_columns(n_rows, values.size(), n_threads,
                              [&](size_t j, const auto& use) { values[j].visit(0, use); });
}

// `i` and `j` count from `first`. `rows` says where each row goes, from 0; -1 leaves it out.
// [[Rcpp::export(rng = false)]]
Rcpp::S4 cpp_sparse_from_triplets(const Rcpp::IntegerVector& i, const Rcpp::IntegerVector& j,
                                  SEXP x, const Rcpp::IntegerVector& rows, int n_cols, int first,
                                  int n_threads) {
    const R_xlen_t n = i.size();
    if (j.size() != n || Rf_xlength(x) != n) Rcpp::stop("indices and values differ in number");
    const int *from = i.begin(), *to = j.begin(), *place = rows.begin();
    const size_t n_stored = rows.size();
    std::vector<size_t> lengths(n_cols);
    for (const int column : j) ++lengths[checked(column, first, n_cols)];
    Columns columns(lengths);
    // Entries come in any order, so each thread passes over all and takes its own columns'.
    const auto fill = [&](Range own, const auto* values) {
        for (R_xlen_t k = 0; k < n; ++k) {
            const size_t column = to[k] - first;
            if (column < own.begin || column >= own.end) continue;
            columns.add(place[checked(from[k], first, n_stored)], column, as_value(values[k]));
        }
        for (size_t column = own.begin; column < own.end; ++column) columns.tidy(column);
    };
    Values(x).visit(0, [&](const auto* values) {
        with_threads(n_threads, [&] {
            parallel_ranges(n_cols, n_cols / n_threads + 1, [&](Range own) { fill(own, values); });
        });
    });
    return columns.wrap(count_rows(rows));
}

// `i` counts from 0, and runs through columns of the given `lengths`. `rows` is as above.
// [[Rcpp::export(rng = false)]]
Rcpp::S4 cpp_sparse_from_runs(const Rcpp::IntegerVector& i, const std::vector<size_t>& lengths,
                              SEXP x, const Rcpp::IntegerVector& rows) {
    const auto n = static_cast<R_xlen_t>(total_of(lengths));
    if (i.size() != n || Rf_xlength(x) != n) Rcpp::stop("indices and values differ in number");
    const int *from = i.begin(), *place = rows.begin();
    const size_t n_stored = rows.size();
    Columns columns(lengths);
    Values(x).visit(0, [&](const auto* values) {
        for (size_t j = 0, k = 0; j < lengths.size(); ++j) {
            for (const size_t end = k + lengths[j]; k < end; ++k) {
                columns.add(place[checked(from[k], 0, n_stored)], j, as_value(values[k]));
            }
            columns.tidy(j);
        }
    });
    return columns.wrap(count_rows(rows));
}
