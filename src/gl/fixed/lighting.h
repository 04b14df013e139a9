#pragma once

#include "gl/fixed/state.h"

namespace tepui::gl {

class Context;

// The members of the front Material in their order, and then those of the back one.
Vec4& material_value(LightingState& lighting, unsigned index);
// A bit for each of those that a face and a parameter name; throws if either is wrong.
unsigned material_bits(GLenum face, GLenum name);

// Copies the current colour into the material's parameters that follow it, if GL_COLOR_MATERIAL is on.
void track_color_material(Context& context);

} // namespace tepui::gl
