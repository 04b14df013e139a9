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
    bool is_compressed() const { return kind && kind->is_compressed(); }
    // Whether the device lacks its compressed format.
    bool is_decoded() const { return is_compressed() && !describe(format).is_compressed(); }
    Format block_format() const { return is_decoded() ? kind->storage : format; }
    bool is_integer() const { return describe(format).is_integer(); }
    bool is_unsized() const { return kind->is(FormatTrait::Unsized) || internal_format != kind->token; }
    // Gives an image that is not empty a 2D storage of its own, with a layer for each slice.
    void allocate(hal::Device& device);

    // The same texels with any layers along z.
    Image with_layers_as_slices() const;
    // One of those. Undefined if there is none.
    Image slice(uint32_t index) const;

    // These take GL's coordinates, whichever way up the rows are in memory.
    hal::ImageRegion region(hal::Offset3D offset, const hal::Extent3D& size, hal::Aspects aspects) const;
    hal::ImageRegion whole() const { return region({}, extent, base->aspects()); }
    // Without sRGB's conversion, and for layers that are slices.
    meta::BlitBox blit_box(hal::Offset3D start, hal::Offset3D end) const;

    // Of GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA, GL_LUMINANCE, GL_INTENSITY, GL_DEPTH or GL_STENCIL.
    Channel channel(GLenum component) const;
    // Of its first component.
    GLenum component_type() const;

    GLenum internal_format = GL_NONE;     // as the application gave it
    const InternalFormat* kind = nullptr; // the same, or what ES makes of an unsized one
    const BaseFormat* base = nullptr;
    Format format = Format::Undefined; // a view's may differ from its storage's
    hal::Extent3D extent{0, 0, 0};     // without the border, which is not kept
    uint32_t border = 0;
    uint32_t samples = 1;
    bool fixed_sample_locations = true;
    bool rows_are_layers = false;

    Ref<ImageStorage> storage;
    uint32_t level = 0;
    uint32_t layer = 0; // or the slice of a 3D image
    bool flip_y = false;
};

// GL_FLOAT, GL_UNSIGNED_NORMALIZED and so on, or GL_NONE.
GLenum component_type(const Channel& channel);

} // namespace tepui::gl
