#pragma once

#include "gl/pixel/client_format.h"
#include "gl/texture/image.h"

// ES converts little, so it allows few pairs of formats. These throw GL_INVALID_OPERATION for the rest.
namespace tepui::gl {

// The sized format of a texture that is given these pixels.
const InternalFormat& es_texture_format(const Profile& profile, const InternalFormat& named,
                                        const ClientFormat& client);
void check_es_copy(const Profile& profile, const Image& to, const Image& from);
void check_es_read(const Profile& profile, const Image& image, const ClientFormat& client);

// GL_IMPLEMENTATION_COLOR_READ_FORMAT and _TYPE.
std::pair<GLenum, GLenum> preferred_read_format(const Profile& profile, const Image& image);

} // namespace tepui::gl
