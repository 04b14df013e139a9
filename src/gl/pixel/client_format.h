#pragma once

#include "gl/dispatch/profile.h"
#include "tepui/resources.h"

namespace tepui::gl {

// How the application's pixels are laid out: a `format` and a `type`.
struct ClientFormat {
    GLenum format;
    GLenum type;
    Format texel; // Undefined for GL_BITMAP
    Swizzle4 to_rgba;
    Swizzle4 from_rgba;
    uint32_t pixel_bytes;
    uint32_t element_bytes;  // the unit of alignment and of swapping
    bool is_integer = false; // then `texel` is normalised, and its codes are what counts

    hal::Aspects aspects() const;
    bool is_luminance() const { return format == GL_LUMINANCE || format == GL_LUMINANCE_ALPHA; }
};

// Throws the errors of a wrong pair.
ClientFormat client_format(const Profile& profile, GLenum format, GLenum type);
// For pixels of our own.
ClientFormat client_format(GLenum format, GLenum type);

// One to four components of a type that is not packed. Integers that are not normalized become floats.
Format array_format(GLenum type, unsigned count, bool normalized);
// So many channels like this one.
Format vector_format(Channel channel, unsigned count);

} // namespace tepui::gl
