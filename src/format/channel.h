#pragma once

#include "format/format.h"
#include "util/bits.h"

// The numbers that the fields of uncompressed texels stand for. A double holds every one of them exactly.
namespace tepui {

// Unsigned floats are half floats without a sign, and with fewer bits of mantissa.
constexpr unsigned kHalfMagnitudeBits = 15;
constexpr unsigned kHalfInfinity = 0x7c00;
// 16.16, for vertices.
constexpr double kFixedOne = 65536;

// E5B9G9R9: a channel is its mantissa times 2 ^ (exponent - kSharedExponentBias).
constexpr unsigned kSharedMantissaBits = 9;
constexpr unsigned kSharedExponentOffset = 27;
constexpr int kSharedExponentBias = 24;
constexpr float kSharedExponentMax = 65408;

constexpr bool is_signed(ChannelType type) {
    return type == ChannelType::Snorm || type == ChannelType::Sscaled || type == ChannelType::Sint ||
           type == ChannelType::Fixed;
}

// The range of a field that is stored as an integer.
constexpr int64_t largest_code(Channel channel) {
    return static_cast<int64_t>(low_bits(channel.bits - is_signed(channel.type)));
}
constexpr int64_t smallest_code(Channel channel) {
    return is_signed(channel.type) ? -largest_code(channel) - 1 : 0;
}

double read_channel(Channel channel, const void* texel);
// Clamps and rounds, and leaves the texel's other bits alone.
void write_channel(Channel channel, double value, void* texel);

// Red, green, blue and alpha, as stored: sRGB is not decoded. Absent channels read (0, 0, 0, 1).
using ChannelValues = std::array<double, 4>;
ChannelValues read_channels(const FormatInfo& format, const void* texel);
// Bits of no channel become ones.
void write_channels(const FormatInfo& format, const ChannelValues& values, void* texel);

} // namespace tepui
