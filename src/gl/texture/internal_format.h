#pragma once

#include "gl/dispatch/profile.h"
#include "tepui/hal.h"

namespace tepui::gl {

// Which components an image has. They are stored in the first channels, so luminance and alpha as red and
// green.
struct BaseFormat {
    GLenum token;
    Swizzle4 sampled;  // from the stored channels to what a shader sees
    Swizzle4 stored;   // from RGBA to the stored channels
    Swizzle4 returned; // from the stored channels to what glGetTexImage gives

    bool has_depth() const { return token == GL_DEPTH_COMPONENT || token == GL_DEPTH_STENCIL; }
    bool has_stencil() const { return token == GL_STENCIL_INDEX || token == GL_DEPTH_STENCIL; }
    bool is_color() const { return !has_depth() && !has_stencil(); }
    bool has_alpha() const { return is_color() && sampled[3] != Swizzle::One; }
    // Whether the stored channels are red, green, blue and alpha, as drawing needs.
    bool is_rgba() const { return token == GL_RED || token == GL_RG || token == GL_RGB || token == GL_RGBA; }
    hal::Aspects aspects() const;
};

const BaseFormat& base_format(GLenum token);

struct InternalFormat {
    GLenum token;
    GLenum base;
    Format storage;
    // What the application gives, for a format that is decoded as it comes.
    Format blocks = Format::Undefined;

    bool is_compressed() const { return blocks != Format::Undefined; }
};

// Null if the context has no such format.
const InternalFormat* find_internal_format(const Profile& profile, GLenum token);
// The format that ES gives an unsized texture with pixels of this format and type, or null.
const InternalFormat* find_effective_format(const Profile& profile, GLenum format, GLenum type);
std::vector<GLenum> compressed_formats(const Profile& profile);
// The format's token, unless it is a generic compressed one, which reads back as what we chose for it.
GLenum reported_format(const InternalFormat& format);

// The format's own, or a wider one if the device lacks that.
Format storage_format(const hal::Device& device, const InternalFormat& format);

// Applies `first`, then `second`.
Swizzle4 compose(const Swizzle4& first, const Swizzle4& second);

} // namespace tepui::gl
