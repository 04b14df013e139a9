#pragma once

#include "compiler/ir/shader.h"

namespace tepui::compiler::backend {

// For a GPU that lacks some integer operations of 32 bits. Those of `lacking` that are among the four
// divisions, the two high products, bit_count, bit_reverse and find_lsb become simpler ones, with find_msb
// for the last. A division's reciprocal may be wrong by 4 ULP. Returns whether there were any.
bool expand_integer_arithmetic(ir::Shader& shader, std::span<const ir::Op> lacking);

} // namespace tepui::compiler::backend
