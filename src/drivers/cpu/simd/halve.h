#pragma once

#include "drivers/cpu/simd/function.h"

namespace tepui::cpu::simd {

// The same function at half the width, with two values for each vector or mask. The halves are independent
// chains of arithmetic, so a CPU overlaps their latencies where it could not overlap two turns of a loop.
Function halve(const Function& wide);

} // namespace tepui::cpu::simd
