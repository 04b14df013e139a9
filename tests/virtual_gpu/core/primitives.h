#pragma once

#include "virtual_gpu/core/rasterizer.h"

// What a GPU that clips by itself does between its last geometry shader and the rasteriser.
namespace tepui::virtual_gpu {

struct ClipSpaceVertex {
    std::array<float, 4> position{};
    std::array<float, 8> distances{};
};

struct PrimitiveSetup {
    RasterSetup raster;                   // its clip_depths are not used
    std::array<double, 3> scale{1, 1, 1}; // the viewport transform
    std::array<double, 3> offset{};
    bool clips_near = true;
    bool clips_far = true;
    bool depth_zero_to_one = true;
    uint8_t clip_mask = 0; // of the distances
    uint8_t cull_mask = 0;
    // A primitive that is wholly beyond this x or y, in normalised device coordinates, is dropped. 0 is none.
    std::array<double, 2> discard_band{};
    hal::LineStipple stipple;
    double stipple_position = 0; // in pixels. Lines advance it, and the caller resets it.
};

// Returns whether it got past the cull distances and the discard band.
bool draw_primitive(PrimitiveSetup& setup, std::span<const ClipSpaceVertex* const> vertices,
                    FunctionRef<void(const Quad&)> shade);

} // namespace tepui::virtual_gpu
