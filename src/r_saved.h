// The engine's data as plain R lists, which is how models and checkpoints are saved. A float matrix
// is list(dim, bytes), and a struct a list of its fields. Changing a field changes the format.
#pragma once

#include "r_convert.h"
#include "train/fit.h"

namespace vasc::r {

// For Model, Weights, Progress, Codes, FirstLayer, Experts, MixtureOptions and Matrix.
template <class Data>
Rcpp::RObject save(const Data& data);

template <class Data>
Data load(SEXP saved);

// list(embedding, latent, codes), the first two with cells in rows.
Rcpp::List wrap_placed(const Placed& cells);

// Also checks its shapes.
Model load_model(SEXP saved);

}  // namespace vasc::r
