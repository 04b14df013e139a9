// Viewports, their scissors, and the guard band that they share.

#include "drivers/amd/encoder.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tepui::amd {

namespace {

constexpr int64_t kLargestCorner = 16384;
constexpr float kGuardBandPixels = 32767;

// The pixels along one axis that are in a scissor, the pass's area and a viewport.
std::pair<uint32_t, uint32_t> overlap(int64_t start, int64_t length, int64_t area_start, int64_t area_length,
                                      float from, float size) {
    const auto pixel_after = [](float edge) { return static_cast<int64_t>(std::ceil(edge - 0.5f)); };
    const int64_t first = std::max({start, area_start, pixel_after(std::fmin(from, from + size))});
    const int64_t end =
        std::min({start + length, area_start + area_length, pixel_after(std::fmax(from, from + size))});
    return first < end ? std::pair<uint32_t, uint32_t>(first, std::min(end, kLargestCorner))
                       : std::pair(0u, 0u);
}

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
    const float depths = viewport.max_depth - viewport.min_depth, middle = viewport.y + viewport.height / 2;
    const float transform[] = {viewport.width / 2,
                               viewport.x + viewport.width / 2,
                               viewport.height / (pass.flip_y ? -2.0f : 2.0f),
                               pass.flip_y ? static_cast<float>(flipped_height_) - middle : middle,
                               raster.depth_zero_to_one ? depths : depths / 2,
                               viewport.min_depth + (raster.depth_zero_to_one ? 0 : depths / 2)};
    for (unsigned word = 0; word < std::size(transform); ++word)
        set(reg::kPaClVport[index * std::size(transform) + word], {transform[word]});

    constexpr float kLargest = std::numeric_limits<float>::max();
    std::pair<float, float> limits(0, 1);
    if (raster.depth_clamp)
        limits = std::minmax(viewport.min_depth, viewport.max_depth);
    else if (raster.depth_unrestricted)
        limits = {-kLargest, kLargest};
    set(reg::kPaScVportZ[2 * index], {limits.first});
    set(reg::kPaScVportZ[2 * index + 1], {limits.second});

    const auto band = [](float scale, float offset) {
        return std::fmax((kGuardBandPixels - std::abs(offset)) / std::fmax(std::abs(scale), 0.5f), 1.0f);
    };
    return {band(transform[0], transform[1]), band(transform[2], transform[3])};
}

void Encoder::write_scissor(unsigned index) {
    const hal::Viewport& viewport = state.viewports[index];
    const hal::Rect& scissor = state.scissors[index];
    const auto [left, right] =
        overlap(scissor.x, scissor.width, pass.area.x, pass.area.width, viewport.x, viewport.width);
    const auto [top, bottom] =
        overlap(scissor.y, scissor.height, pass.area.y, pass.area.height, viewport.y, viewport.height);
    set(reg::kPaScVportScissor[2 * index], {left, pass.flip_y ? flipped_height_ - bottom : top, true});
    set(reg::kPaScVportScissor[2 * index + 1], {right, pass.flip_y ? flipped_height_ - top : bottom});
}

} // namespace tepui::amd
