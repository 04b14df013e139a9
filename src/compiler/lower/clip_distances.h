#pragma once

#include "compiler/ir/shader.h"

namespace tepui::compiler {

// For a GPU that cannot clip to them: makes each distance that a lowered vertex shader writes a varying,
// after the others, and has the lowered fragment shader discard where one is negative.
void lower_clip_distances(ir::Shader& vertex, ir::Shader& fragment);

} // namespace tepui::compiler
