#pragma once

#include "gl/context/context.h"

namespace tepui::gl {

// Empty if the token is not one that glIsEnabled takes.
std::optional<bool> is_enabled(Context& context, GLenum token);

// The switches that glPushAttrib saves under these bits.
Caps caps_of_groups(GLbitfield groups);

// The active unit's state of the fixed functions; throws for a unit that has none.
FixedTextureUnit& active_fixed_unit(Context& context);

} // namespace tepui::gl
