#pragma once

#include "tepui/state.h"

#include <vector>

namespace tepui::virtual_gpu {

// Positions in a draw's sequence of vertices.
struct Corners {
    unsigned count = 0; // 1, 2 or 3
    std::array<uint32_t, 3> at{};
    // The corner that gives flat values where the first vertex provokes. Where the last does, it is the last.
    unsigned first_provoking = 0;
    uint8_t edges = 0b111; // those of the polygon that was drawn, by the corner at which they start
};

// Quads and polygons become triangles, and adjacent vertices are dropped. All triangles wind as the first
// does, and the newest vertex comes last.
std::vector<Corners> assemble(hal::Topology topology, uint32_t vertex_count);

// What a geometry shader reads: each primitive's vertices in the APIs' order, with the adjacent ones.
std::vector<std::vector<uint32_t>> assemble_with_adjacency(hal::Topology topology, uint32_t vertex_count);

} // namespace tepui::virtual_gpu
