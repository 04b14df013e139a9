#pragma once

#include "linker/link.h"
#include "linker/stage.h"

namespace tepui::linker {

// The two ends of a varying that is no ir::Builtin. Either may be missing.
struct Varying {
    ir::Variable* output = nullptr;
    ir::Variable* input = nullptr;

    ir::Variable& variable() const { return output ? *output : *input; }
};

// An input with a location goes with the output at that location, and any other with the output of its name.
// The consumer may be null.
std::vector<Varying> pair_varyings(const ir::Shader& producer, const ir::Shader* consumer);

bool is_captured(const ir::Variable& output, std::span<const CapturedRange> captures);

// Checks the interfaces of a program's stages, which are not yet prepared. What one of them gives and the
// next does not read becomes a temporary, unless it is captured.
void match_varyings(Stages& stages, Language language, const glsl::Limits& limits, const Program& program);

// OpenGL ES 3.2, section 7.4.1. Returns why the stages of two separable programs do not match exactly, or an
// empty string.
std::string find_inexact_match(const ir::Shader& producer, const ir::Shader& consumer);

} // namespace tepui::linker
