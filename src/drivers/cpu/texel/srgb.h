#pragma once

#include "drivers/cpu/simd/builder.h"

// The sRGB curve and its inverse, for values from 0 to 1. Both ends are exact.
namespace tepui::cpu {

simd::Value decode_srgb(simd::Builder& b, simd::Value encoded);
simd::Value encode_srgb(simd::Builder& b, simd::Value linear);

// A decoded value is the encoded one divided by this, plus what the curve has above that straight line.
constexpr float kSrgbToeSlope = 12.92f;
constexpr float kSrgbAboveToeUnit = (1 - 1 / 12.92) / 32762;

// That excess for the even bytes and for the odd, in 15 bits each. It is within 0.07 of a code, and 1e-4.
std::array<simd::Value, 2> srgb_above_toe(simd::Builder& b, simd::Value bytes);

} // namespace tepui::cpu
