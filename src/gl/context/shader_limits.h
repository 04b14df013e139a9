#pragma once

#include "compiler/glsl/compile.h"

namespace tepui::gl {

class Context;

// The one source of the limits that both glGet and a shader's gl_Max* constants show.
glsl::Limits shader_limits(const Context& context);

} // namespace tepui::gl
