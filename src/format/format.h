#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

namespace tepui {

enum class Format : uint16_t {
    Undefined,
#define FORMAT(name, ...) name,
#include "format/formats.def"
#undef FORMAT
    Count
};

enum class Swizzle : uint8_t { X, Y, Z, W, Zero, One };
using Swizzle4 = std::array<Swizzle, 4>;
constexpr Swizzle4 kIdentitySwizzle{Swizzle::X, Swizzle::Y, Swizzle::Z, Swizzle::W};

// Red, green, blue and alpha: floats, or integers for a format of integers.
struct Color {
    std::array<uint32_t, 4> bits{};

    static constexpr Color from_floats(const std::array<float, 4>& values) {
        return {std::bit_cast<std::array<uint32_t, 4>>(values)};
    }
    constexpr std::array<float, 4> floats() const { return std::bit_cast<std::array<float, 4>>(bits); }
    bool operator==(const Color&) const = default;
};

enum class ChannelType : uint8_t { None, Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float, Ufloat, Fixed };

// A field of a little-endian texel.
struct Channel {
    ChannelType type = ChannelType::None;
    uint8_t bits = 0;
    uint8_t offset = 0; // in bits
};

enum class FormatLayout : uint8_t { Plain, SharedExponent, Bc, Etc, Astc };

struct FormatInfo {
    std::string_view name;
    FormatLayout layout = FormatLayout::Plain;
    uint8_t block_bytes = 0;
    uint8_t block_width = 1;
    uint8_t block_height = 1;
    bool srgb = false;
    std::array<Channel, 4> color; // red, green, blue, alpha
    Channel depth;
    Channel stencil;

    bool is_compressed() const { return block_width > 1; }
    bool is_depth_stencil() const { return depth.bits || stencil.bits; }
    bool is_integer() const {
        return color[0].type == ChannelType::Uint || color[0].type == ChannelType::Sint;
    }
};

const FormatInfo& describe(Format format);
// The format with the same bits that is not sRGB.
Format linear_format(Format format);

} // namespace tepui
