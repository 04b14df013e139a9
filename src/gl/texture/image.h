#pragma once

#include "gl/command/resource.h"
#include "gl/texture/internal_format.h"
#include "meta/blitter.h"

namespace tepui::gl {

// What GL calls an image: a level of a texture or of a cube's face, a renderbuffer, or a buffer of a surface.
struct Image {
    // With no storage yet.
    static Image make(const hal::Device& device, const InternalFormat& format, const hal::Extent3D& extent);

    bool is_defined() const { return base; }
    bool is_empty() const { return extent.width == 0 || extent.height == 0 || extent.depth == 0; }
    // Gives a 2D image that is not empty a storage of its own.
    void allocate(hal::Device& device);

    // These take GL's coordinates, whichever way up the rows are in memory.
    hal::ImageRegion region(hal::Offset3D offset, const hal::Extent3D& size, hal::Aspects aspects) const;
    hal::ImageRegion whole() const { return region({}, extent, base->aspects()); }
    meta::BlitBox blit_box(hal::Offset3D start, hal::Offset3D end) const;

    // Of GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA, GL_LUMINANCE, GL_INTENSITY, GL_DEPTH or GL_STENCIL.
    Channel channel(GLenum component) const;

    GLenum internal_format = GL_NONE; // as the application gave it
    const BaseFormat* base = nullptr;
    Format format = Format::Undefined;
    bool is_compressed = false;
    hal::Extent3D extent{0, 0, 0}; // without the border, which is not kept
    uint32_t border = 0;
    uint32_t samples = 1;

    Ref<ImageStorage> storage;
    uint32_t level = 0;
    uint32_t layer = 0; // or the slice of a 3D image
    bool flip_y = false;
};

// GL_FLOAT, GL_UNSIGNED_NORMALIZED and so on, or GL_NONE.
GLenum component_type(const Channel& channel);

} // namespace tepui::gl
