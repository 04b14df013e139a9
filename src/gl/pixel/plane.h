#pragma once

#include "format/convert.h"
#include "gl/command/buffer_pool.h"
#include "gl/texture/image.h"

namespace tepui::gl {

class Stream;

// One aspect of a box of an image, in memory that the host can reach, with its rows in GL's order. A box of
// a compressed image starts at a block.
class Plane {
public:
    // With undefined texels, to be filled and written.
    static Plane blank(Stream& stream, const Image& image, hal::Aspect aspect, const hal::Extent3D& extent);
    // Waits for the image's texels.
    static Plane read(Stream& stream, const Image& image, hal::Aspect aspect, const hal::Offset3D& offset,
                      const hal::Extent3D& extent);
    void write(Stream& stream, const Image& image, const hal::Offset3D& offset) const;

    uint8_t* row(uint32_t y, uint32_t z) const { return staging_.data() + y * row_pitch + z * slice_pitch_; }
    Rows<void> slice(uint32_t z) const { return {format, row(0, z), row_pitch}; }
    Rows<const void> const_slice(uint32_t z) const { return {format, row(0, z), row_pitch}; }

    const Format format;
    const int64_t row_pitch;
    const uint32_t row_count; // of blocks

private:
    Plane(const Image& image, hal::Aspect aspect, const hal::Extent3D& extent);
    hal::BufferTexels texels(const Image& image) const;

    hal::Aspect aspect_;
    hal::Extent3D extent_;
    int64_t slice_pitch_;
    Staging staging_;
};

} // namespace tepui::gl
