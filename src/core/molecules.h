// What one molecule is worth in a cell's values. This is the only place that decides it.
#pragma once

#include <vector>

namespace vasc {

// `amounts` are a cell's positive values, with any log undone; they may be reordered. Counts,
// scaled or not, give the step that most of them are whole multiples of. Other values give the one
// at `quantile`, since that low in a cell the genes have one molecule each. A quantile of 0 always
// gives the smallest value.
double one_molecule(std::vector<double>& amounts, double quantile);

}  // namespace vasc
