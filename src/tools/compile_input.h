#pragma once

#include "compiler/glsl/compile.h"

#include <optional>

namespace tepui::tools {

// Its message is whole lines, each naming its file.
struct CompileError {
    std::string message;
};

[[noreturn]] void fail(const std::string& subject, const std::string& cause);

struct InputOptions {
    std::optional<ir::Stage> stage;
    std::string entry_point;
    bool es = false;
};

// A shader from its front end. Only GLSL fills more of the unit than its shader.
struct Input {
    std::string path;
    bool is_glsl = false;
    glsl::Unit unit;
};

// By its name ("vertex") or its usual extension ("vert"), in either case.
std::optional<ir::Stage> find_stage(std::string_view name);

// Reads SPIR-V, IR text or GLSL, telling them by their contents. "-" is standard input. Warnings go to
// standard error. Throws CompileError.
Input read_input(const std::string& path, const InputOptions& options);

} // namespace tepui::tools
