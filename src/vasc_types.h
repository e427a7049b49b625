// Rcpp includes this in the generated bindings, so that they see the same Armadillo.
#pragma once

#include "core/matrix.h"
