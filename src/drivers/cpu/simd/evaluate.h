#pragma once

#include "drivers/cpu/simd/function.h"

namespace tepui::cpu::simd {

// What an arithmetic instruction computes, for constant folding and for the interpreter. Lanes past the width
// are zero. It rounds as the calling thread does.
Lanes evaluate(const Instr& instr, unsigned lanes, const Lanes& a, const Lanes& b, const Lanes& c);

} // namespace tepui::cpu::simd
