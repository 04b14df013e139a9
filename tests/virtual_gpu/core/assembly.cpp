#include "virtual_gpu/core/assembly.h"

#include "util/log.h"

#include <optional>

namespace tepui::virtual_gpu {
namespace {

using enum hal::Topology;

// The primitive that vertex `last` completes.
std::optional<Corners> completed_by(hal::Topology topology, uint32_t last, uint32_t vertex_count) {
    const auto when = [](bool is_complete, const Corners& corners) {
        return is_complete ? std::optional(corners) : std::nullopt;
    };
    const uint32_t odd = last % 2;
    switch (topology) {
    case Points: return Corners{1, {last}};
    case Lines: return when(odd, {2, {last - 1, last}});
    case LineStrip:
    case LineLoop: return when(last >= 1, {2, {last - 1, last}});
    case Triangles: return when(last % 3 == 2, {3, {last - 2, last - 1, last}});
    case TriangleStrip: return when(last >= 2, {3, {last - 2 + odd, last - 1 - odd, last}, odd});
    case TriangleFan: return when(last >= 2, {3, {0, last - 1, last}, 1});
    case Quads:
        return when(last % 4 >= 2 && (last | 3) < vertex_count,
                    odd ? Corners{3, {last - 3, last - 1, last}, 0, 0b110}
                        : Corners{3, {last - 2, last - 1, last}, 0, 0b011});
    case QuadStrip:
        return when(last >= 2 && (last | 1) < vertex_count,
                    odd ? Corners{3, {last - 1, last - 2, last}, 1, 0b110}
                        : Corners{3, {last - 2, last - 1, last}, 0, 0b101});
    case Polygon:
        return when(last >= 2, {3,
                                {0, last - 1, last},
                                0,
                                static_cast<uint8_t>((last == 2) | 0b010 | (last + 1 == vertex_count) << 2)});
    case LinesAdjacency: return when(last % 4 == 3, {2, {last - 2, last - 1}});
    case LineStripAdjacency: return when(last >= 3, {2, {last - 2, last - 1}});
    case TrianglesAdjacency: return when(last % 6 == 5, {3, {last - 5, last - 3, last - 1}});
    case TriangleStripAdjacency: {
        const uint32_t turned = last / 2 % 2;
        return when(last >= 5 && odd, {3, {last - 5 + 2 * turned, last - 3 - 2 * turned, last - 1}, turned});
    }
    default: internal_error("no model assembles topology %d", static_cast<int>(topology));
    }
}

std::vector<uint32_t> strip_triangle_with_adjacency(const Corners& corners, uint32_t vertex_count) {
    const auto [a, b, c] = corners.at;
    const uint32_t first = c - 4;
    const uint32_t behind = first == 0 ? 1 : first - 2;
    const uint32_t ahead = first + 7 < vertex_count ? first + 6 : first + 5;
    if (a == first)
        return {a, behind, b, ahead, c, first + 3};
    return {a, behind, b, first + 3, c, ahead};
}

} // namespace

std::vector<Corners> assemble(hal::Topology topology, uint32_t vertex_count) {
    std::vector<Corners> primitives;
    for (uint32_t last = 0; last < vertex_count; ++last) {
        if (const std::optional<Corners> corners = completed_by(topology, last, vertex_count))
            primitives.push_back(*corners);
    }
    if (topology == LineLoop && vertex_count >= 2)
        primitives.push_back({2, {vertex_count - 1, 0}});
    return primitives;
}

std::vector<std::vector<uint32_t>> assemble_with_adjacency(hal::Topology topology, uint32_t vertex_count) {
    std::vector<std::vector<uint32_t>> primitives;
    for (const Corners& corners : assemble(topology, vertex_count)) {
        const auto [a, b, c] = corners.at;
        if (topology == LinesAdjacency || topology == LineStripAdjacency)
            primitives.push_back({a - 1, a, b, b + 1});
        else if (topology == TrianglesAdjacency)
            primitives.push_back({a, a + 1, b, b + 1, c, c + 1});
        else if (topology == TriangleStripAdjacency)
            primitives.push_back(strip_triangle_with_adjacency(corners, vertex_count));
        else
            primitives.emplace_back(corners.at.begin(), corners.at.begin() + corners.count);
    }
    return primitives;
}

} // namespace tepui::virtual_gpu
