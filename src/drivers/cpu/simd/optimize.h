#pragma once

#include "drivers/cpu/simd/function.h"

namespace tepui::cpu::simd {

// Replaces phis that merge only one value, and folds again whatever used them.
void remove_trivial_phis(Function& function);

// Moves each invariant value to the preheader of the outermost loop that it is invariant in, merging equal
// ones. Cold blocks keep their code.
void hoist_invariants(Function& function);

// Turns a load_piece into a load_splat where later pieces replace all the other lanes.
void skip_unused_lanes(Function& function);

// Drops unused values, and moves cheap ones, and those that only cold code needs, down to their first use.
void sink_and_sweep(Function& function);

inline void optimize(Function& function) {
    remove_trivial_phis(function);
    hoist_invariants(function);
    skip_unused_lanes(function);
    sink_and_sweep(function);
}

} // namespace tepui::cpu::simd
