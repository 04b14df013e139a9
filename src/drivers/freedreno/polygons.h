#pragma once

#include "tepui/hal.h"

// The hardware has no quads or polygons, so a compute shader lists their triangles.
namespace tepui::freedreno {

// Its constants. It reads indices from storage slot 0, and writes six to slot 1 for each: the triangles that
// end at that index, or restarts.
struct PolygonList {
    uint32_t first_byte;
    uint32_t index_size; // 0 without indices
    uint32_t has_restart, restart_index;
    uint32_t topology;
    uint32_t last_provokes;
};
constexpr uint32_t kListedIndices = 6, kPolygonGroupSize = 64;

Ref<hal::Program> create_polygon_program(hal::Device& device);

} // namespace tepui::freedreno
