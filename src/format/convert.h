#pragma once

#include "format/format.h"

#include <cstddef>

namespace tepui {

// One texel of an uncompressed colour format. Absent channels read (0, 0, 0, 1); sRGB is decoded and encoded.
Color unpack_color(Format format, const void* texel);
// Brings a word of a Color into the channel's range.
uint32_t clamp_to_channel(uint32_t bits, Channel channel);
void pack_color(Format format, const Color& color, void* texel);

// One aspect of a texel. Packing leaves the other aspect's bits alone.
float unpack_depth(Format format, const void* texel);
void pack_depth(Format format, float depth, void* texel);
uint8_t unpack_stencil(Format format, const void* texel);
void pack_stencil(Format format, uint8_t stencil, void* texel);

// The uncompressed format that holds a compressed one's texels without loss, or two words for a 64-bit
// integer. Any other is its own.
Format decoded_format(Format format);

template <typename Void>
struct Rows {
    Format format;
    Void* data;
    ptrdiff_t pitch; // between rows of blocks; may be negative
};

// Converts a rectangle of texels. The destination's channel i gets the source's swizzle[i]. Either the source
// may be compressed, or the destination, as BC1 to BC7. Depth and stencil convert to themselves, leaving an
// aspect that the source lacks alone; against a colour format, depth is red, or stencil if that format holds
// integers. sRGB values are moved as they are, and so are normalised ones to and from integers.
void convert(const Rows<void>& to, const Rows<const void>& from, uint32_t width, uint32_t height,
             const Swizzle4& swizzle = kIdentitySwizzle);

} // namespace tepui
