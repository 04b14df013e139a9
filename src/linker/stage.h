#pragma once

#include "compiler/glsl/compile.h"
#include "compiler/ir/builder.h"

#include <unordered_set>

namespace tepui::linker {

// The language whose rules a program is linked by.
struct Language {
    unsigned version = 0;
    bool es = false;
};

// All of a program's shaders of one stage, as one.
struct Stage {
    std::unique_ptr<ir::Shader> shader;
    // These hold until the shader is prepared.
    std::unordered_set<const ir::Variable*> implicitly_sized;
    std::unordered_set<const ir::Variable*> written_outputs;
    ir::Function* main = nullptr;
    bool invariant_outputs = false; // as in glsl::Unit

    const char* name() const { return ir::stage_name(shader->stage).data(); }
    ir::Variable* find(ir::Mode mode, std::string_view variable_name) const;
    bool writes(std::string_view output_name) const;
    // For code that runs before all the rest, or after every return of main.
    ir::Builder build_at_start();
    ir::Builder build_at_end();
    // Brings derefs in line with variables whose type or mode has changed.
    void update_derefs();
};

using Stages = std::vector<Stage>;

// Copies the units into one shader, in which globals and functions of one name are one. Its entry runs the
// initialisers of globals, and then main.
Stage join_units(std::span<const glsl::Unit* const> units);

} // namespace tepui::linker
