#pragma once

#include "gl/texture/bindings.h"
#include "gl/texture/texture.h"

namespace tepui::gl {

// Null unless shaders of the context can load and store it.
const InternalFormat* find_image_format(const Profile& profile, GLenum token);

// The texels that a unit gives to shaders, in the unit's format. Undefined if its accesses are invalid.
Image unit_image(Context& context, const ImageUnit& unit);

std::optional<Value> find_image_unit_state(const Context& context, GLenum name, GLuint index);

} // namespace tepui::gl
