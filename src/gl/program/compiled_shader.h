#pragma once

#include "gl/context/shader_limits.h"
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

// Compiles a shader of our own. Its uniforms get the prefix gl_, so that they are none of the application's.
Ref<CompiledShader> compile_generated(const Context& context, ir::Stage stage, std::string_view source);

} // namespace tepui::gl
