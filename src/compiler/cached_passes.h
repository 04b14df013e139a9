#pragma once

#include "compiler/ir/shader.h"
#include "util/function_ref.h"

namespace tepui::compiler {

// Runs `passes` over the shaders, or else replaces them by what it made of the same shaders before, from the
// cache on the disk. `name` stands for the passes, which depend on nothing else and change nothing else.
void run_cached(std::span<std::unique_ptr<ir::Shader>* const> shaders, std::string_view name,
                FunctionRef<void()> passes);

} // namespace tepui::compiler
