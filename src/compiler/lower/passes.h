#pragma once

#include "compiler/ir/shader.h"

namespace tepui::compiler {

// Each returns whether it changed the shader.
#define PASS(name, summary) bool name(ir::Shader& shader);
#include "compiler/lower/passes.def"
#undef PASS

} // namespace tepui::compiler
