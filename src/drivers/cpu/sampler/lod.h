#pragma once

#include "drivers/cpu/sampler/texture.h"

namespace tepui::cpu {

// Levels of detail are signed fixed-point numbers, as positions are.
constexpr unsigned kLodBits = 8;

struct Lod {
    simd::Value value; // with every bias, before any clamp

    // For an anisotropic filter, else empty: a whole number of probes as a float, spread along this vector.
    simd::Value probes;
    std::array<simd::Value, 2> major_axis;
};

Lod compute_lod(const Texture& texture);

// A mask of the lanes that use the magnification filter.
simd::Value is_magnified(const Texture& texture, const Lod& lod);
// The level to read, in fixed point and inside the view. It is whole unless the sampler blends levels.
simd::Value level_of(const Texture& texture, const Lod& lod);

simd::Value lod_to_float(simd::Builder& b, simd::Value lod);

} // namespace tepui::cpu
