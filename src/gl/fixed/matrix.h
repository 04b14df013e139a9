#pragma once

#include "gl/context/context.h"

namespace tepui::gl {

// Of GL_MODELVIEW, GL_PROJECTION, or GL_TEXTURE on the active unit.
MatrixStack& matrix_stack(Context& context, GLenum mode);

} // namespace tepui::gl
