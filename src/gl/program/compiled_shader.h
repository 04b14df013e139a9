#pragma once

#include "compiler/glsl/compile.h"
#include "gl/dispatch/types.h"
#include "util/ref.h"

namespace tepui::gl {

class Context;

// It outlives the next compilation of its shader object if a linked program holds it.
class CompiledShader : public RefCounted {
public:
    explicit CompiledShader(glsl::Unit compiled) : unit(std::move(compiled)) {}

    const glsl::Unit unit;
};

// The stage of GL_VERTEX_SHADER and its like. Throws for any other token.
ir::Stage check_shader_type(GLenum type);

glsl::Limits shader_limits(const Context& context);

} // namespace tepui::gl
