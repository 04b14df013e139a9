#pragma once

#include "tepui/encoder.h"

namespace tepui::vulkan_tier {

// For a GPU whose unit of bias in n bits of fixed-point depth is 2^-n, which rounding can lose.
inline float scaled_depth_bias(const hal::RasterState& raster, const hal::PassDesc& pass) {
    const hal::View* view = pass.depth_stencil.view;
    const bool is_float = view && describe(view->desc().format).depth.type == ChannelType::Float;
    return is_float ? raster.depth_bias_constant : 2 * raster.depth_bias_constant;
}

} // namespace tepui::vulkan_tier
