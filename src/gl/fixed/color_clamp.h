#pragma once

#include "gl/state/math.h"

// The three switches of glClampColor, whose GL_FIXED_ONLY depends on the draw framebuffer.
namespace tepui::gl {

class Context;

bool clamps_vertex_colors(const Context& context);
bool clamps_fragment_colors(const Context& context);
// Whether a shader must do that, as a buffer could hold more than [0, 1].
bool shader_clamps_fragment_colors(const Context& context);

// A colour of the state, as fragments and queries get it.
Vec4 as_clamped(const Context& context, const Vec4& color);

} // namespace tepui::gl
