#pragma once

#include "gl/texture/texture.h"

// The checks and steps that the functions which give a texture its images have in common.
namespace tepui::gl {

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

// An image with no storage, once everything about it is checked. One too large for a proxy is undefined.
Image checked_image(const Context& context, const ImageTarget& target, GLint level,
                    const InternalFormat& format, const Size& size, GLint border);

// The image, once it is known to be there and to hold the box.
const Image& checked_subimage(const Context& context, const ImageTarget& target, GLint level,
                              const hal::Offset3D& offset, const Size& size);

// The part of a box that is not border, and how far into the box that starts.
struct InnerBox {
    hal::Offset3D offset;
    hal::Extent3D extent;
    hal::Offset3D skipped;

    bool is_empty() const { return extent.width == 0 || extent.height == 0 || extent.depth == 0; }
};
InnerBox clip_to_image(const Image& image, const hal::Offset3D& offset, const hal::Extent3D& extent);

// The offset of the first texel of an image's border.
hal::Offset3D border_origin(const ImageTarget& target, const Image& image);

// Does what GL_GENERATE_MIPMAP asks for.
void image_changed(Context& context, const ImageTarget& target, GLint level);

} // namespace tepui::gl
