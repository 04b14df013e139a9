#pragma once

#include "compiler/ir/shader.h"

namespace tepui::ir {

// The first rule of the IR that the shader breaks, or an empty string.
std::string validate(const Shader& shader);

} // namespace tepui::ir
