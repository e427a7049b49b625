// The constants of the model of batches. A fitted model keeps them, for the batches that come
// later.
#pragma once

#include "core/matrix.h"

namespace vasc {

// Gaps and effects are squared distances between scores.
struct MixtureOptions {
    float strength = 1;  // the user's factor on the two bounds; its root is on the pressure
    // The most that two linked batches lie apart: beside their variance, or the part that they
    // share.
    float small_gap = 0.5F, gap_per_shared = 30;
    float clear_effect = 0.15F;  // beside the cells' variance: the effect that is half believed
    float pressure = 40;         // toward equal proportions, on a batch whose effect is clear
    float damping = 0.25F;       // of the steps toward them, for each unit of pressure
    float temperature = 0.05F;   // of the clusters, beside their variance
    float narrowing = 4;         // of the effects' directions, while cells are assigned
    size_t rounds = 20, transport_steps = 2;

    bool is_sound() const {
        return temperature > 0 && rounds > 0 && rounds * transport_steps < 1000;
    }
    VASC_SAVED(strength, small_gap, gap_per_shared, clear_effect, pressure, damping, temperature,
               narrowing, rounds, transport_steps)
};

}  // namespace vasc
