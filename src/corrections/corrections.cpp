#include "corrections/corrections.h"

namespace vasc {

void correct(const Corrections& corrections, const Vector& molecules, const Design& design,
             Matrix& scores) {
    correct_depth(corrections.depth, molecules, scores);
    for (const Experts& experts : corrections.design) scores += moves_of(experts, scores, design);
}

}  // namespace vasc
