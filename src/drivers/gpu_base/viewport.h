#pragma once

#include "tepui/state.h"

#include <algorithm>
#include <cmath>

// From the framebuffer's coordinates to those of memory. A `flipped_height` is the attachments' under
// PassDesc::flip_y, and else 0.
namespace tepui::gpu_base {

// From normalised device coordinates to pixels and depth.
struct ViewportTransform {
    ViewportTransform(const hal::Viewport& viewport, const hal::RasterState& raster,
                      uint32_t flipped_height = 0) {
        const float depths = viewport.max_depth - viewport.min_depth,
                    middle = viewport.y + viewport.height / 2;
        scale = {viewport.width / 2, viewport.height / (flipped_height ? -2.0f : 2.0f),
                 raster.depth_zero_to_one ? depths : depths / 2};
        offset = {viewport.x + viewport.width / 2,
                  flipped_height ? static_cast<float>(flipped_height) - middle : middle,
                  viewport.min_depth + (raster.depth_zero_to_one ? 0 : depths / 2)};
    }

    // How far clip coordinates may reach along x or y, for a rasteriser with this range of pixels.
    float guard_band(unsigned axis, float pixels) const {
        return std::fmax((pixels - std::abs(offset[axis])) / std::fmax(std::abs(scale[axis]), 0.5f), 1.0f);
    }

    std::array<float, 3> scale, offset;
};

// All zeros, if it is empty.
inline hal::Rect from_edges(int64_t left, int64_t top, int64_t right, int64_t bottom) {
    if (left >= right || top >= bottom)
        return {};
    return {static_cast<int32_t>(left), static_cast<int32_t>(top), static_cast<uint32_t>(right - left),
            static_cast<uint32_t>(bottom - top)};
}

inline hal::Rect intersect(const hal::Rect& a, const hal::Rect& b) {
    return from_edges(std::max(a.x, b.x), std::max(a.y, b.y),
                      std::min(int64_t{a.x} + a.width, int64_t{b.x} + b.width),
                      std::min(int64_t{a.y} + a.height, int64_t{b.y} + b.height));
}

// Those whose centres it covers. GPUs clip to a guard band, so a scissor must cut there.
inline hal::Rect pixels_of(const hal::Viewport& viewport) {
    constexpr float kFarthest = 0x1p24f;
    const auto pixel_after = [](float edge) {
        return static_cast<int64_t>(std::ceil(std::fmin(std::fmax(edge, -kFarthest), kFarthest) - 0.5f));
    };
    const auto [top, bottom] =
        std::minmax({pixel_after(viewport.y), pixel_after(viewport.y + viewport.height)});
    return from_edges(pixel_after(viewport.x), top, pixel_after(viewport.x + viewport.width), bottom);
}

inline hal::Rect in_memory(hal::Rect rect, uint32_t flipped_height) {
    if (flipped_height && rect.height)
        rect.y = static_cast<int32_t>(flipped_height - rect.height) - rect.y;
    return rect;
}

} // namespace tepui::gpu_base
