#pragma once

#include "compiler/ir/shader.h"

namespace tepui::compiler {

// Each counts what the entry function becomes when its calls are inlined.
constexpr uint64_t kMaxInstructions = 1 << 19;    // a copy or an initialiser counts once for each scalar
constexpr uint64_t kMaxVariableScalars = 1 << 18; // of all private, shared, input and output variables
constexpr unsigned kMaxInlinedNesting = 256;

// Why the shader cannot be inlined (recursion, an undefined function, a limit), or an empty string.
std::string check_limits(const ir::Shader& shader);

} // namespace tepui::compiler
