#pragma once

#include "drivers/cpu/simd/builder.h"
#include "format/format.h"

// Generated conversion of uncompressed colour and vertex formats of up to 16 bytes, a texel a lane.
namespace tepui::cpu {

// Red, green, blue and alpha: floats, or integers for a format of integers.
using Components = std::array<simd::Value, 4>;
// A texel's bytes, four to a vector.
using Words = std::array<simd::Value, 4>;

constexpr unsigned word_count(const FormatInfo& format) {
    return (format.block_bytes + 3) / 4;
}

// Bits past the texel's end are ignored. Absent channels read (0, 0, 0, 1), and sRGB is decoded.
Components unpack_texel(simd::Builder& b, Format format, const Words& words);

// One field, such as a format's depth or stencil.
simd::Value unpack_channel(simd::Builder& b, Channel channel, const Words& words);

// Clamps, rounds and encodes sRGB. Bits past the texel's end are zero, and an X channel is all ones.
Words pack_texel(simd::Builder& b, Format format, const Components& color);

} // namespace tepui::cpu
