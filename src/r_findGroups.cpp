// The bindings for R/findGroups.R.
#include "r_convert.h"
#include "statistics/groups.h"

using Rcpp::Named;
using namespace vasc;

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_shared_neighbours(const Rcpp::NumericMatrix& points, int k, int n_threads) {
    r::require(k > 1 && points.nrow() > 1, "A graph needs two or more points and neighbours.");
    const Matrix columns = r::from_rows(points);
    const Links links = r::compute(n_threads, [&] { return shared_neighbours(columns, k); });
    const Rcpp::IntegerVector ends(links.ends.begin(), links.ends.end());
    return Rcpp::List::create(Named("ends") = ends + 1, Named("weight") = links.weight);
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_join_close(const Rcpp::NumericMatrix& points,
                                   const Rcpp::IntegerVector& groups, double least) {
    r::require(points.nrow() > 0 && groups.size() == points.nrow(), "Each point needs a group.");
    const Indices joined =
        join_close(r::from_rows(points), r::as_indices(groups, groups.size()), least);
    const Rcpp::IntegerVector numbers(joined.begin(), joined.end());
    return numbers + 1;
}
