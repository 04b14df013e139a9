#pragma once

#include "drivers/cpu/shader/lanes.h"

#include <optional>

namespace tepui::cpu::translation {

// One component of an arithmetic instruction.
struct Arithmetic {
    ir::Op op;
    unsigned source_bits; // of the first source
    unsigned result_bits;
    std::array<Lanes, 3> sources;
};

// Gives the bits of ir::evaluate(), except for Approximate opcodes and for which NaN it is.
Lanes emit_alu(simd::Builder& b, const Arithmetic& alu);

// The same where the first source or the result has 64 bits.
Lanes emit_wide_alu(simd::Builder& b, const Arithmetic& alu);
// Those of them that take or give floats. Empty for the few that have no vector code.
std::optional<Lanes> emit_double_alu(simd::Builder& b, const Arithmetic& alu);

// The high words of the 64-bit products.
Value multiply_high(simd::Builder& b, Value x, Value y, bool is_signed);

} // namespace tepui::cpu::translation
