#pragma once

#include "tepui/state.h"

#include <vector>

namespace tepui::virtual_gpu {

// Positions in a draw's sequence of vertices.
struct Corners {
    unsigned count = 0; // 1, 2 or 3
    std::array<uint32_t, 3> at{};
};

// Quads and polygons become triangles. All triangles wind as the first does, and the newest vertex comes
// last.
std::vector<Corners> assemble(hal::Topology topology, uint32_t vertex_count);

} // namespace tepui::virtual_gpu
