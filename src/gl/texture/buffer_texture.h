#pragma once

#include "gl/texture/texture.h"

namespace tepui::gl {

// Null unless buffers can hold texels of it.
const InternalFormat* find_texel_buffer_format(const Profile& profile, GLenum token);

// Texels as they lie in a buffer, with no storage.
Image describe_texels(const InternalFormat& format, uint32_t count);
Image describe_texels(const Context& context, const TexelBuffer& texels);

} // namespace tepui::gl
