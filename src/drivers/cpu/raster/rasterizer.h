#pragma once

#include "drivers/cpu/geometry/chunk.h"
#include "drivers/cpu/raster/tile.h"

namespace tepui::cpu {

// One job: everything that a round does to one tile of one layer.
void render_tile(const Round& round, std::span<const std::unique_ptr<Chunk>> chunks, int tile_x, int tile_y,
                 uint32_t layer, void* scratch);

} // namespace tepui::cpu
