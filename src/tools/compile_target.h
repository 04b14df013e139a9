#pragma once

#include "compiler/ir/shader.h"

namespace tepui::tools {

bool is_target(std::string_view gpu);

// Each stage's statistics and code, for the plainest state. Throws CompileError.
std::string compile_for_target(std::string_view gpu, std::vector<std::unique_ptr<ir::Shader>> shaders,
                               const std::string& subject);

} // namespace tepui::tools
