#pragma once

#include <bit>
#include <cstdint>

namespace tepui {

constexpr float half_to_float(uint16_t half) {
    const uint32_t sign = uint32_t{half & 0x8000u} << 16;
    const uint32_t magnitude = half & 0x7fffu;
    if (magnitude >= 0x7c00)
        return std::bit_cast<float>(sign | 0x7f800000 | magnitude << 13);
    if (magnitude < 0x400)
        return std::bit_cast<float>(sign | std::bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24f));
    return std::bit_cast<float>(sign | ((magnitude << 13) + ((127 - 15) << 23)));
}

// Rounds to the nearest even value, in integers so that the caller's rounding mode does not matter.
constexpr uint16_t float_to_half(float value) {
    const auto bits = std::bit_cast<uint32_t>(value);
    const uint32_t sign = bits >> 16 & 0x8000;
    const uint32_t magnitude = bits & 0x7fffffff;
    const int exponent = static_cast<int>(magnitude >> 23) - 127;
    if (magnitude > 0x7f800000)
        return sign | 0x7e00 | (magnitude >> 13 & 0x3ff);
    if (exponent > 15)
        return sign | 0x7c00;
    if (exponent < -25)
        return sign;
    const bool is_normal = exponent >= -14;
    const uint32_t wide = is_normal ? magnitude - ((127 - 15) << 23) : (magnitude & 0x7fffff) | 0x800000;
    const int dropped = is_normal ? 13 : -1 - exponent;
    return sign | (wide + (1u << (dropped - 1)) - 1 + (wide >> dropped & 1)) >> dropped;
}

} // namespace tepui
