#pragma once

#include "drivers/cpu/sampler/wrap.h"

// Bilinear filtering of 8-bit normalised channels, in integers. Only the decoding of sRGB rounds.
namespace tepui::cpu {

bool can_filter_bytes(const Texture& texture, const Axis& x, const Axis& y);

// Gives the needed channels, from the plane at this offset.
Components filter_bytes(const Texture& texture, const Level& level, const Axis& x, const Axis& y,
                        simd::Value plane);

} // namespace tepui::cpu
