// Viewports, their scissors, and the guard band that they share.

#include "drivers/amd/encoder.h"
#include "drivers/gpu_base/viewport.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tepui::amd {

namespace {

constexpr float kGuardBandPixels = 32767;

} // namespace

void Encoder::write_viewports() {
    std::array<float, 2> band{kGuardBandPixels, kGuardBandPixels};
    for (unsigned index = 0; index < program().viewport_count; ++index) {
        const std::array<float, 2> allowed = write_viewport(index);
        band = {std::fmin(band[0], allowed[0]), std::fmin(band[1], allowed[1])};
        write_scissor(index);
    }
    // The guard band's registers have y first. Outside it the hardware clips, and inside it the scissor does.
    for (size_t axis = 0; axis < 2; ++axis) {
        set(reg::kPaClGuardBand[2 - 2 * axis], {band[axis]});
        set(reg::kPaClGuardBand[3 - 2 * axis], {state.raster.points_clip_by_center ? 1 : band[axis]});
    }
}

std::array<float, 2> Encoder::write_viewport(unsigned index) {
    const hal::Viewport& viewport = state.viewports[index];
    const hal::RasterState& raster = state.raster;
    const gpu_base::ViewportTransform transform(viewport, raster, pass.flip_y ? flipped_height_ : 0);
    for (unsigned axis = 0; axis < transform.scale.size(); ++axis) {
        const unsigned first = 2 * (index * transform.scale.size() + axis);
        set(reg::kPaClVport[first], {transform.scale[axis]});
        set(reg::kPaClVport[first + 1], {transform.offset[axis]});
    }

    constexpr float kLargest = std::numeric_limits<float>::max();
    std::pair<float, float> limits(0, 1);
    if (raster.depth_clamp)
        limits = std::minmax(viewport.min_depth, viewport.max_depth);
    else if (raster.depth_unrestricted)
        limits = {-kLargest, kLargest};
    set(reg::kPaScVportZ[2 * index], {limits.first});
    set(reg::kPaScVportZ[2 * index + 1], {limits.second});
    return {transform.guard_band(0, kGuardBandPixels), transform.guard_band(1, kGuardBandPixels)};
}

void Encoder::write_scissor(unsigned index) {
    using namespace gpu_base;
    const hal::Rect box =
        in_memory(intersect(intersect(state.scissors[index], pass.area), pixels_of(state.viewports[index])),
                  pass.flip_y ? flipped_height_ : 0);
    const uint32_t left = box.x, top = box.y;
    set(reg::kPaScVportScissor[2 * index], {left, top, true});
    set(reg::kPaScVportScissor[2 * index + 1], {left + box.width, top + box.height});
}

} // namespace tepui::amd
