#pragma once

#include "gl/pixel/client_format.h"
#include "gl/texture/texture.h"

// The checks and steps that the functions which write and read a texture's images have in common.
namespace tepui::gl {

// What the target of glTexImage* and the like names, or a texture that was given by its name.
struct ImageTarget {
    Texture& texture;
    std::optional<unsigned> face; // without one, a cube's faces are the slices of one image
    bool is_proxy = false;

    Image image(unsigned level) const {
        return face ? texture.image(*face, level) : texture.whole_level(level);
    }
};

ImageTarget bound_image_target(Context& context, const TargetName& name);
// These throw unless the target takes pixels in these dimensions. Zero allows any.
ImageTarget bound_image_target(Context& context, GLenum target, unsigned dimensions,
                               bool allow_proxy = false);
ImageTarget named_image_target(const Context& context, GLuint texture, unsigned dimensions);

// As the application gave them, with the border.
struct Size {
    GLsizei width = 1;
    GLsizei height = 1;
    GLsizei depth = 1;

    // Throws if any is negative.
    hal::Extent3D checked() const;
};

// Throws GL_INVALID_VALUE, unless the context has it for textures.
const InternalFormat& texture_format(const Context& context, GLenum token);
// Whether a texture of the target, which has images, can have the format.
bool target_takes(const Profile& profile, TextureTarget target, const InternalFormat& format);
// Whether texels can be compressed to it, if it is compressed.
bool can_encode(const InternalFormat& format);
uint64_t compressed_bytes(const InternalFormat& format, const hal::Extent3D& extent);

// An image with no storage, once everything about it is checked. One too large for a proxy is undefined.
Image checked_image(const Context& context, const ImageTarget& target, GLint level,
                    const InternalFormat& format, const Size& size, GLint border, uint32_t samples = 1);
void check_mutable(const Texture& texture);

// The image, once it is known to be there and to hold the box.
Image checked_subimage(const Context& context, const ImageTarget& target, GLint level,
                       const hal::Offset3D& offset, const Size& size);
// Throws the error if the box reaches outside the image and its border.
void check_inside(const Image& image, const hal::Offset3D& border, const hal::Offset3D& offset,
                  const Size& size, GLenum error = GL_INVALID_VALUE);
// Throws the error if the image is compressed and the box cuts through its blocks.
void check_whole_blocks(const Image& image, const hal::Offset3D& offset, const Size& size,
                        GLenum error = GL_INVALID_OPERATION);
// Throws unless both hold integers, or other colours, or depth, or stencil.
void check_same_kind(const InternalFormat& format, const ClientFormat& client);

// The part of a box that is not border, and how far into the box that starts.
struct InnerBox {
    hal::Offset3D offset;
    hal::Extent3D extent;
    hal::Offset3D skipped;

    bool is_empty() const { return extent.width == 0 || extent.height == 0 || extent.depth == 0; }
};
InnerBox clip_to_image(const Image& image, const hal::Offset3D& offset, const hal::Extent3D& extent);

// The offset of the first texel of an image's border, and the size with it.
hal::Offset3D border_origin(const ImageTarget& target, const Image& image);
Size size_with_border(const ImageTarget& target, const Image& image);

// Does what GL_GENERATE_MIPMAP asks for.
void image_changed(Context& context, const ImageTarget& target, GLint level);

} // namespace tepui::gl
