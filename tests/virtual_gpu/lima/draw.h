#pragma once

#include "virtual_gpu/core/pixel_tests.h"
#include "virtual_gpu/lima/fragment_code.h"

namespace tepui::virtual_gpu::mali {

struct TilePixel {
    Rgba color;
    DepthStencilSample depth_stencil;
};

// The tile buffer, for all the tiles of a job at once.
struct TileBuffer {
    hal::Rect area;
    std::vector<TilePixel> pixels;

    TilePixel& at(uint32_t x, uint32_t y) { return pixels[(y - area.y) * area.width + x - area.x]; }
};

void draw(const JobContext& job, const FragmentFrame& frame, FragmentCode& code, const ListedDraw& listed,
          TileBuffer& tiles);

} // namespace tepui::virtual_gpu::mali
