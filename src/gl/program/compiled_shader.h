#pragma once

#include "gl/context/shader_limits.h"
#include "gl/dispatch/types.h"
#include "util/digest.h"
#include "util/ref.h"

namespace tepui::gl {

class Context;

// It outlives the next compilation of its shader object if a linked program holds it.
class CompiledShader : public RefCounted {
public:
    // All that compiling takes, for a shader that the cache knows to compile.
    struct Deferred;

    explicit CompiledShader(glsl::Unit compiled);
    explicit CompiledShader(std::unique_ptr<Deferred> deferred);
    ~CompiledShader() override;

    // Compiles it if that was deferred.
    const glsl::Unit& unit();

    std::optional<Digest> key; // of all that it was made from, if the cache can use that
    bool is_in_cache = false;

private:
    glsl::Unit unit_;
    std::unique_ptr<Deferred> deferred_;
};

// By ir::Stage.
constexpr GLenum kShaderTypes[] = {GL_VERTEX_SHADER,   GL_TESS_CONTROL_SHADER, GL_TESS_EVALUATION_SHADER,
                                   GL_GEOMETRY_SHADER, GL_FRAGMENT_SHADER,     GL_COMPUTE_SHADER};

// The stage of one of those that the context has. Throws for any other token.
ir::Stage check_shader_type(const Context& context, GLenum type);

// Compiles a shader of our own. Its uniforms get the prefix gl_, so that they are none of the application's.
Ref<CompiledShader> compile_generated(const Context& context, ir::Stage stage, std::string_view source);

} // namespace tepui::gl
