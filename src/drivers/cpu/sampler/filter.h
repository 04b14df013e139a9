#pragma once

#include "drivers/cpu/sampler/wrap.h"

// Reading one level. Results hold the needed channels alone, before the swizzle and after any comparison.
namespace tepui::cpu {

Components filter_level(const Texture& texture, const Level& level, const SamplePoint& point);

// The 2x2 texels around the point, row by row.
std::array<Components, 4> gather_level(const Texture& texture, const Level& level, const SamplePoint& point);

// Of the components that `from` has. A blend is the sampler's reduction of what has any weight.
Components blend(const Texture& texture, const Components& from, const Components& to, simd::Value weight);
Components select(simd::Builder& b, simd::Value mask, const Components& if_on, const Components& if_off);

} // namespace tepui::cpu
