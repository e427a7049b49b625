// Bindings for R/recipes.R: from its settings to a recipe.
#pragma once

#include "r_convert.h"
#include "recipes/fast/recipe.h"
#include "recipes/paper/recipe.h"

namespace vasc::r {

fast::Options as_fast_options(const Rcpp::List& settings);
paper::Options as_paper_options(const Rcpp::List& settings);

// The one that `settings$recipe` names.
std::unique_ptr<Recipe> as_recipe(const Rcpp::List& settings, const Input& input,
                                  const Design& design);

}  // namespace vasc::r
