#pragma once

namespace tepui::gl {

class Context;

// Copies the current colour into the material's parameters that follow it, if GL_COLOR_MATERIAL is on.
void track_color_material(Context& context);

} // namespace tepui::gl
