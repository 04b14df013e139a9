#pragma once

#include "gl/context/context.h"

namespace tepui::gl {

// Of GL_MODELVIEW, GL_PROJECTION, a program matrix, or GL_TEXTURE on the active unit.
MatrixStack& matrix_stack(Context& context, GLenum mode);

inline MatrixStack& current_stack(Context& context) {
    return matrix_stack(context, context.state.transform.matrix_mode);
}

} // namespace tepui::gl
