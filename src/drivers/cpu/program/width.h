#pragma once

#include "compiler/ir/shader.h"

namespace tepui::cpu {

// The lanes of a fragment or compute shader's routines. Reading a texel is a long chain of dependent
// instructions, so two vectors that take turns are quicker than one after the other.
unsigned choose_lanes(const ir::Shader& shader, unsigned subgroup_size = 0);

} // namespace tepui::cpu
