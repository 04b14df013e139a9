#pragma once

#include "virtual_gpu/core/rasterizer.h"
#include "virtual_gpu/v3d/thread.h"
#include "virtual_gpu/v3d/tile_buffer.h"

namespace tepui::virtual_gpu::videocore6 {

// What the rasteriser gives one lane.
struct Pixel {
    const BinnedPrimitive* primitive = nullptr; // null in an idle lane
    uint32_t x = 0, y = 0;
    uint32_t coverage = 0; // of all four samples, in a frame that has one
    bool is_back = false;
    uint32_t sample = 0; // when each is shaded
    SamplePosition position;
    Fragment center, centroid;
    std::array<double, kSamples> depths{};
};

// A draw's depth, stencil and colour state, at work on a tile.
class PixelOperations {
public:
    PixelOperations(const Memory& memory, Tile& target_tile, const DrawState& state);

    // Returns the coverage that is left. Without a depth, the rasteriser's is used.
    uint32_t test(const Pixel& pixel, uint32_t coverage, std::optional<float> depth);
    void write(const Pixel& pixel, uint32_t coverage, unsigned target, const Color& color) const;

    Tile& tile;

private:
    const Memory& memory_;
    const DrawState& state_;
    hal::DepthStencilState tests_;
};

void shade_pixels(Machine& machine, const BinnedDraw& draw, PixelOperations& operations,
                  const std::array<Pixel, kLanes>& pixels);

} // namespace tepui::virtual_gpu::videocore6
