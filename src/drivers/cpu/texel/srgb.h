#pragma once

#include "drivers/cpu/simd/builder.h"

// The sRGB curve and its inverse, for values from 0 to 1. Both ends are exact.
namespace tepui::cpu {

simd::Value decode_srgb(simd::Builder& b, simd::Value encoded);
simd::Value encode_srgb(simd::Builder& b, simd::Value linear);

} // namespace tepui::cpu
