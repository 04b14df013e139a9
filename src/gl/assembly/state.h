#pragma once

#include "compiler/ir/shader.h"
#include "gl/context/name_table.h"
#include "gl/state/math.h"

#include <string>
#include <vector>

namespace tepui::gl {

constexpr unsigned kAtiConstants = 8;

// A context's part of the assembly programs, and of ATI_fragment_shader.
struct AssemblyState {
    struct Target {
        Ref<Object> bound; // null for the default program
        Ref<Object> default_program;
        std::vector<Vec4> environment; // up to the last that has been set
    };

    Target& target(ir::Stage stage) { return targets[stage == ir::Stage::Fragment]; }

    std::array<Target, 2> targets;
    GLint error_position = -1;
    std::string error;

    Ref<Object> ati_shader; // null for the default one
    Ref<Object> default_ati_shader;
    bool is_defining_ati_shader = false;
    std::array<Vec4, kAtiConstants> ati_constants{};
};

} // namespace tepui::gl
