#pragma once

#include "compiler/ir/shader.h"

namespace tepui::compiler {

struct Pass {
    std::string_view name;
    std::string_view summary;
    bool (*run)(ir::Shader& shader);
};

// Each pass by its function's name, as in `pass::vars_to_ssa`.
namespace pass {
#define PASS(name, summary) extern const Pass name;
#include "compiler/lower/passes.def"
#include "compiler/opt/passes.def"
#undef PASS
} // namespace pass

std::span<const Pass* const> all_passes();
// Null if there is none of that name.
const Pass* find_pass(std::string_view name);

// Runs a pass and says whether it changed the shader; if it did, calls check_after().
bool run_pass(ir::Shader& shader, const Pass& pass);

// Prints the shader under TEPUI_DEBUG=passes, and validates it under TEPUI_DEBUG=validate.
void check_after(const ir::Shader& shader, std::string_view step);

} // namespace tepui::compiler
