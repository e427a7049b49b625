// The starting layout.
#pragma once

#include "core/matrix.h"

namespace vasc {

// Points in `dims` dimensions whose distances are close to those between the columns of `outline`,
// which must be in random order. Leading components alone would spend an axis on the arch that any
// trajectory makes in them. Nothing here is random, so all seeds start alike.
Matrix stress_layout(const Matrix& outline, size_t dims);

}  // namespace vasc
