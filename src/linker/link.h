#pragma once

#include "compiler/glsl/compile.h"
#include "linker/fixed_operations.h"
#include "linker/program.h"

#include <map>

namespace tepui::linker {

// Input locations by name: those of glBindAttribLocation, and those of the compatibility attributes, which
// may lie past the generic ones.
using AttributeBindings = std::map<std::string, uint32_t>;

struct Options {
    glsl::Limits limits;
    uint32_t default_block_bytes = 1 << 17; // for all stages together
    uint32_t texture_slots = 128;
    AttributeBindings attribute_bindings;
    FixedOperations fixed_operations;
    // The vertex shader stands for the fixed functions, so a varying that it lacks is no error.
    bool generated_vertex_stage = false;
};

// Links compiled shaders, which it leaves unchanged. On failure it returns null, with the cause in `log`.
std::unique_ptr<Program> link(std::span<const glsl::Unit* const> units, const Options& options,
                              std::string& log);

} // namespace tepui::linker
