#pragma once

#include "compiler/analysis/usage.h"

namespace tepui::cpu {

// Whether a lowered vertex shader is likely to run faster in two parts: positions for all vertices, and
// varyings only for those that survive culling. What both parts need is then computed twice.
bool gains_from_positions_first(const ir::Shader& shader, const compiler::ShaderUsage& usage);

} // namespace tepui::cpu
