#pragma once

#include "compiler/ir/shader.h"
#include "gl/dispatch/types.h"

namespace tepui::gl {

// GL_FLOAT_VEC2 and its like, for any type but an array or a struct.
GLenum type_token(const ir::Type& type);
GLenum primitive_token(ir::Primitive primitive);

} // namespace tepui::gl
