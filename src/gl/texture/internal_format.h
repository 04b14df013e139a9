#pragma once

#include "gl/dispatch/profile.h"
#include "tepui/hal.h"

namespace tepui::gl {

// Which components an image has, and in which channels they are stored.
struct BaseFormat {
    GLenum token;
    Swizzle4 sampled;  // from the stored channels to what a shader sees
    Swizzle4 stored;   // from RGBA to the stored channels
    Swizzle4 returned; // from the stored channels to what glGetTexImage gives

    bool has_depth() const { return token == GL_DEPTH_COMPONENT || token == GL_DEPTH_STENCIL; }
    bool has_stencil() const { return token == GL_STENCIL_INDEX || token == GL_DEPTH_STENCIL; }
    bool is_color() const { return !has_depth() && !has_stencil(); }
    bool has_alpha() const { return is_color() && sampled[3] != Swizzle::One; }
    bool is_rgba() const { return token == GL_RED || token == GL_RG || token == GL_RGB || token == GL_RGBA; }
    // Of alpha, luminance or intensity.
    bool is_legacy() const { return is_color() && !is_rgba(); }
    // Whether each stored channel is where drawing puts its component.
    bool can_be_drawn() const { return !has_alpha() || sampled[3] == Swizzle::W; }
    unsigned component_count() const;
    hal::Aspects aspects() const;
};

// Its components are in the first channels, unless the storage has a channel for alpha.
const BaseFormat& base_format(GLenum token, Format storage = Format::Undefined);

enum class FormatTrait : uint8_t {
    Unsized,
    Generic, // asks for compression, which it does not get
    Es,
    View, // it has a view class
    TexelBuffer,
    ShaderImage,
    EsImage,
    Listed, // among desktop GL's GL_COMPRESSED_TEXTURE_FORMATS
};
using FormatTraits = Flags<FormatTrait, uint8_t>;

struct InternalFormat {
    GLenum token;
    GLenum base;
    Format storage;
    FormatTraits traits;
    GLenum type = GL_NONE;

    bool is(FormatTrait trait) const { return traits.has(trait); }
    bool is_compressed() const { return describe(storage).is_compressed(); }
    bool is_integer() const { return describe(storage).is_integer(); }
    // The `format` of the pixels that it holds as they are.
    GLenum pixel_format() const;
    // GL_VIEW_CLASS_*, or GL_NONE.
    GLenum view_class() const;
    // Without the channels that we add, as in a buffer.
    unsigned texel_bytes() const;
};

// Null if the context has no such format.
const InternalFormat* find_internal_format(const Profile& profile, GLenum token);
// For a token of our own choice.
const InternalFormat& internal_format(GLenum token);
std::vector<GLenum> compressed_formats(const Profile& profile);
// The format's token, unless it is a generic compressed one, which reads back as what we chose for it.
GLenum reported_format(const InternalFormat& format);

// Whether a framebuffer that has it attached can be complete.
bool is_renderable(const Profile& profile, const InternalFormat& format);
// Whether a renderbuffer or a multisampled texture can have it.
bool suits_renderbuffers(const Profile& profile, const InternalFormat& format);
// Whether one can be a view of the other.
bool have_one_class(const InternalFormat& first, const InternalFormat& second);

// The format's own, or a wider one if the device lacks that.
Format storage_format(const hal::Device& device, const InternalFormat& format);
// One that holds the decoded texels of a colour format, and that the device can sample and draw to.
Format drawable_format(const hal::Device& device, Format format);

// Applies `first`, then `second`.
Swizzle4 compose(const Swizzle4& first, const Swizzle4& second);

} // namespace tepui::gl
