#pragma once

#include "tepui/state.h"

// How a run of vertices makes points, lines or triangles. Quads and polygons become fans of triangles.
namespace tepui::cpu {

constexpr unsigned vertices_per_primitive(hal::Topology topology) {
    using enum hal::Topology;
    const bool is_line = topology < Triangles || topology == LinesAdjacency || topology == LineStripAdjacency;
    return topology == Points ? 1 : is_line ? 2 : 3;
}

// The one that gives the same kind of primitive, each with vertices of its own.
constexpr hal::Topology list_topology(hal::Topology topology) {
    using enum hal::Topology;
    const unsigned corners = vertices_per_primitive(topology);
    return corners == 1 ? Points : corners == 2 ? Lines : Triangles;
}

constexpr uint32_t primitive_count(hal::Topology topology, uint32_t vertices) {
    using enum hal::Topology;
    if (vertices < vertices_per_primitive(topology))
        return 0;
    switch (topology) {
    case Points:
    case LineLoop: return vertices;
    case Lines: return vertices / 2;
    case LineStrip: return vertices - 1;
    case Triangles: return vertices / 3;
    case Quads: return vertices / 4 * 2;
    case QuadStrip: return (vertices - 2) / 2 * 2;
    case LinesAdjacency: return vertices / 4;
    case LineStripAdjacency: return vertices < 4 ? 0 : vertices - 3;
    case TrianglesAdjacency: return vertices / 6;
    case TriangleStripAdjacency: return vertices < 6 ? 0 : (vertices - 4) / 2;
    case Patches: return 0;
    case TriangleStrip:
    case TriangleFan:
    case Polygon: break;
    }
    return vertices - 2;
}

// The positions of a primitive's vertices in the run, the provoking vertex first. A triangle keeps its
// winding; a line is reversed if its last vertex provokes.
[[gnu::always_inline]] constexpr std::array<uint32_t, 3>
primitive_vertices(hal::Topology topology, uint32_t n, uint32_t vertices, bool last_provokes) {
    using enum hal::Topology;
    using Positions = std::array<uint32_t, 3>;
    const auto line = [&](uint32_t a, uint32_t b) {
        return last_provokes ? Positions{b, a, a} : Positions{a, b, b};
    };
    const uint32_t odd = n & 1;
    const auto half_of = [&](const std::array<uint32_t, 4>& quad, unsigned provoking) {
        return Positions{quad[provoking], quad[(provoking + 1 + odd) % 4], quad[(provoking + 2 + odd) % 4]};
    };
    const uint32_t even = n - odd;
    switch (topology) {
    case Points: return {n, n, n};
    case Lines: return line(2 * n, 2 * n + 1);
    case LineStrip: return line(n, n + 1);
    case LineLoop: return line(n, n + 1 == vertices ? 0 : n + 1);
    case Triangles:
        return last_provokes ? Positions{3 * n + 2, 3 * n, 3 * n + 1}
                             : Positions{3 * n, 3 * n + 1, 3 * n + 2};
    case TriangleStrip:
        return last_provokes ? Positions{n + 2, n + odd, n + 1 - odd}
                             : Positions{n, n + 1 + odd, n + 2 - odd};
    case TriangleFan: return last_provokes ? Positions{n + 2, 0, n + 1} : Positions{n + 1, n + 2, 0};
    case Quads: return half_of({2 * even, 2 * even + 1, 2 * even + 2, 2 * even + 3}, last_provokes ? 3 : 0);
    case QuadStrip: return half_of({even, even + 1, even + 3, even + 2}, last_provokes ? 2 : 0);
    case LinesAdjacency: return line(4 * n + 1, 4 * n + 2);
    case LineStripAdjacency: return line(n + 1, n + 2);
    case TrianglesAdjacency:
        return last_provokes ? Positions{6 * n + 4, 6 * n, 6 * n + 2}
                             : Positions{6 * n, 6 * n + 2, 6 * n + 4};
    case TriangleStripAdjacency:
        return last_provokes ? Positions{2 * n + 4, 2 * (n + odd), 2 * (n + 1 - odd)}
                             : Positions{2 * n, 2 * (n + 1 + odd), 2 * (n + 2 - odd)};
    case Patches:
    case Polygon: break;
    }
    return {0, n + 1, n + 2};
}

// The corners of primitive_vertices in the order in which shaders and transform feedback get them.
constexpr unsigned corner_in_order(unsigned index, unsigned corners, bool last_provokes) {
    return last_provokes ? (index + 1) % corners : index;
}

// Triangle n of a strip has every other vertex of the run. The ones between face its edges.
constexpr uint32_t strip_adjacency_position(uint32_t n, unsigned index, uint32_t vertices,
                                            bool last_provokes) {
    using Positions = std::array<uint32_t, 6>;
    const uint32_t first = 2 * n;
    const uint32_t before = n == 0 ? 1 : first - 2;
    const uint32_t after = first + 7 < vertices ? first + 6 : first + 5;
    if (n % 2 == 0)
        return Positions{first, before, first + 2, after, first + 4, first + 3}[index];
    const Positions odd{first + 2, before, first, first + 3, first + 4, after};
    return odd[last_provokes ? index : (index + 2) % odd.size()];
}

// The position in the run of vertex `index` of primitive n, as a geometry shader gets it.
constexpr uint32_t shader_input_position(hal::Topology topology, uint32_t n, unsigned index,
                                         uint32_t vertices, bool last_provokes) {
    using enum hal::Topology;
    switch (topology) {
    case LinesAdjacency: return 4 * n + index;
    case LineStripAdjacency: return n + index;
    case TrianglesAdjacency: return 6 * n + index;
    case TriangleStripAdjacency: return strip_adjacency_position(n, index, vertices, last_provokes);
    default:
        const unsigned corners = vertices_per_primitive(topology);
        return primitive_vertices(topology, n, vertices,
                                  last_provokes)[corner_in_order(index % corners, corners, last_provokes)];
    }
}

// Of the triangles that a quad or a polygon becomes, as a shift that turns their numbers into its own.
constexpr unsigned polygon_shift(hal::Topology topology) {
    using enum hal::Topology;
    return topology == Polygon ? 31 : topology == Quads || topology == QuadStrip ? 1 : 0;
}

constexpr bool takes_edge_flags(hal::Topology topology) {
    using enum hal::Topology;
    return topology == Triangles || topology == Quads || topology == Polygon;
}

// A bit for each edge of triangle n, by the vertex that starts it, that is not a diagonal of its polygon.
constexpr unsigned boundary_edges(hal::Topology topology, uint32_t n, uint32_t vertices) {
    if (topology == hal::Topology::Quads || topology == hal::Topology::QuadStrip)
        return n & 1 ? 0b110 : 0b011;
    if (topology == hal::Topology::Polygon)
        return (n == 0 ? 0b001 : 0) | 0b010 | (n + 3 == vertices ? 0b100 : 0);
    return 0b111;
}

} // namespace tepui::cpu
