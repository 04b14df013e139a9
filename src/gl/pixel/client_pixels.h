#pragma once

#include "gl/pixel/client_format.h"
#include "gl/state/state.h"

namespace tepui::gl {

class Context;

// A box of pixels in the application's memory, or in a pixel buffer.
struct ClientPixels {
    uint8_t* row(uint32_t y, uint32_t z = 0) const { return data + y * row_pitch + z * image_pitch; }
    ClientPixels part(const hal::Offset3D& offset, const hal::Extent3D& size) const;
    // A copy of a row, with its bytes in the host's order.
    std::vector<uint8_t> host_row(const uint8_t* row) const;

    // One row of each kind. Indices are of colour or of stencil.
    void read_colors(const uint8_t* row, Vec4* colors) const;
    void read_depths(const uint8_t* row, float* depths) const;
    void read_indices(const uint8_t* row, uint32_t* indices) const;
    void write_colors(uint8_t* row, const Vec4* colors) const;
    void write_depths(uint8_t* row, const float* depths) const;
    void write_indices(uint8_t* row, const uint32_t* indices) const;

    ClientFormat format;
    hal::Extent3D extent;
    uint8_t* data = nullptr; // null if the application gave none
    int64_t row_pitch = 0;
    int64_t image_pitch = 0;
    bool swap_bytes = false;
    uint32_t first_bit = 0; // of each row of a GL_BITMAP
    bool lsb_first = false;
};

// The same for compressed images.
struct ClientBlocks {
    uint8_t* row(uint32_t y, uint32_t z) const { return data + y * row_pitch + z * image_pitch; }

    Format format;
    hal::Extent3D extent;    // in texels
    uint8_t* data = nullptr; // null if there are none
    int64_t row_pitch = 0;
    int64_t image_pitch = 0;
};

// For a function that is not told how many bytes it may write.
constexpr int64_t kAnyCapacity = INT64_MAX;

// These apply the pixel store's state and the pixel buffer, and throw that buffer's errors.
ClientPixels pixels_to_unpack(Context& context, const ClientFormat& format, const hal::Extent3D& extent,
                              unsigned dimensions, const void* data);
ClientPixels pixels_to_pack(Context& context, const ClientFormat& format, const hal::Extent3D& extent,
                            unsigned dimensions, void* data, int64_t capacity = kAnyCapacity);
ClientBlocks blocks_to_unpack(Context& context, Format format, const hal::Extent3D& extent,
                              unsigned dimensions, const void* data);
ClientBlocks blocks_to_pack(Context& context, Format format, const hal::Extent3D& extent, unsigned dimensions,
                            void* data, int64_t capacity);
const uint8_t* bytes_to_unpack(Context& context, const void* data, uint64_t size);
uint8_t* bytes_to_pack(Context& context, void* data, uint64_t size, int64_t capacity = kAnyCapacity);

// The value that glPixelStore sets under a name, or null.
GLint* find_pixel_store(Context& context, GLenum name);

} // namespace tepui::gl
