#pragma once

#include "gl/context/context.h"
#include "util/function_ref.h"

namespace tepui::gl {

// With EXT_direct_state_access, the index of glEnablei and the like can be a texture unit. If it is for this
// token, runs `act` with that unit active and returns true.
bool with_indexed_unit(Context& context, GLenum token, GLuint index, FunctionRef<void()> act);

} // namespace tepui::gl
