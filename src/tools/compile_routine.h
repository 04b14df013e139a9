#pragma once

#include "compiler/ir/shader.h"
#include "drivers/cpu/simd/builder.h"

namespace tepui::tools {

// A lowered shader's own code, without a pipeline's state: a compute routine, or else a loop that takes
// inputs from an array and puts outputs in one. Textures are of classes that are not known.
void build_bare_routine(cpu::simd::Builder& b, const ir::Shader& shader);

} // namespace tepui::tools
