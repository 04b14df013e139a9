#pragma once

#include "drivers/cpu/simd/function.h"

#include <string>

namespace tepui::cpu::simd {

// Whether the instruction's operands have the types that its opcode asks for, and its sizes are allowed.
bool has_valid_operands(const Function& function, const Instr& instr);

// The first rule of the IR that the function breaks, or an empty string.
std::string validate(const Function& function);

} // namespace tepui::cpu::simd
