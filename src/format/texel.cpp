#include "format/channel.h"
#include "format/convert.h"
#include "util/float_mode.h"

#include <algorithm>
#include <cmath>

namespace tepui {
namespace {

constexpr unsigned kAlpha = 3;

double decode_srgb(double value) {
    return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

double encode_srgb(double value) {
    return value <= 0.0031308 ? value * 12.92 : 1.055 * std::pow(value, 1 / 2.4) - 0.055;
}

} // namespace

uint32_t clamp_to_channel(uint32_t bits, Channel channel) {
    const float value = std::bit_cast<float>(bits);
    switch (channel.type) {
    case ChannelType::Unorm: return std::bit_cast<uint32_t>(std::clamp(value, 0.0f, 1.0f));
    case ChannelType::Snorm: return std::bit_cast<uint32_t>(std::clamp(value, -1.0f, 1.0f));
    case ChannelType::Ufloat: return std::bit_cast<uint32_t>(std::max(value, 0.0f));
    case ChannelType::Uint: return std::min<int64_t>(bits, largest_code(channel));
    case ChannelType::Sint:
        return std::clamp<int64_t>(static_cast<int32_t>(bits), smallest_code(channel), largest_code(channel));
    default: return bits;
    }
}

Color unpack_color(Format format, const void* texel) {
    const DefaultFloatMode float_mode;
    const FormatInfo& info = describe(decoded_format(format));
    const ChannelValues values = read_channels(info, texel);
    Color color;
    for (unsigned i = 0; i < 4; ++i) {
        const double value = info.srgb && i != kAlpha ? decode_srgb(values[i]) : values[i];
        color.bits[i] = info.is_integer() ? static_cast<uint32_t>(static_cast<int64_t>(value))
                                          : std::bit_cast<uint32_t>(static_cast<float>(value));
    }
    return DefaultFloatMode::settle(color);
}

void pack_color(Format format, const Color& color, void* texel) {
    const DefaultFloatMode float_mode;
    const FormatInfo& info = describe(decoded_format(format));
    ChannelValues values;
    for (unsigned i = 0; i < 4; ++i) {
        if (info.color[i].type == ChannelType::Uint)
            values[i] = color.bits[i];
        else if (info.color[i].type == ChannelType::Sint)
            values[i] = static_cast<int32_t>(color.bits[i]);
        else
            values[i] = info.srgb && i != kAlpha ? encode_srgb(color.floats()[i]) : color.floats()[i];
    }
    write_channels(info, values, texel);
}

float unpack_depth(Format format, const void* texel) {
    const DefaultFloatMode float_mode;
    return DefaultFloatMode::settle(static_cast<float>(read_channel(describe(format).depth, texel)));
}

void pack_depth(Format format, float depth, void* texel) {
    const DefaultFloatMode float_mode;
    write_channel(describe(format).depth, depth, texel);
}

uint8_t unpack_stencil(Format format, const void* texel) {
    return static_cast<const uint8_t*>(texel)[describe(format).stencil.offset / 8];
}

void pack_stencil(Format format, uint8_t stencil, void* texel) {
    static_cast<uint8_t*>(texel)[describe(format).stencil.offset / 8] = stencil;
}

} // namespace tepui
