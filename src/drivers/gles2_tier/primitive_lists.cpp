#include "drivers/gles2_tier/primitive_lists.h"

namespace tepui::gles2_tier {

namespace {

using enum hal::Topology;

// A topology as a window that slides over the vertices.
struct Pattern {
    hal::Topology topology;
    uint8_t size, step;
    uint8_t first, last; // the provoking corner, under each convention
    bool pivots = false; // corner 0 stays at the first vertex
};

constexpr Pattern kPatterns[] = {
    {Points, 1, 1, 0, 0},
    {Lines, 2, 2, 0, 1},
    {LineStrip, 2, 1, 0, 1},
    {LineLoop, 2, 1, 0, 1},
    {Triangles, 3, 3, 0, 2},
    {TriangleStrip, 3, 1, 0, 2},
    {TriangleFan, 3, 1, 1, 2, true},
};

} // namespace

hal::Topology append_as_list(hal::Topology topology, bool provokes_last, std::span<const uint32_t> vertices,
                             std::vector<uint32_t>& list) {
    const Pattern& pattern = kPatterns[static_cast<size_t>(topology)];
    const unsigned provoking = provokes_last ? pattern.last : pattern.first;
    const size_t end = vertices.size() + (topology == LineLoop && vertices.size() > 1);
    for (size_t start = 0; start + pattern.size <= end; start += pattern.step) {
        // Counted from the provoking corner; every other triangle of a strip winds the other way.
        const auto corner = [&](unsigned distance) {
            const bool is_reversed = topology == TriangleStrip && start % 2;
            const unsigned index =
                (provoking + (is_reversed ? pattern.size - distance : distance)) % pattern.size;
            return vertices[pattern.pivots && index == 0 ? 0 : (start + index) % vertices.size()];
        };
        for (unsigned distance = 1; distance <= pattern.size; ++distance)
            list.push_back(corner(distance % pattern.size));
    }
    return pattern.size == 1 ? Points : pattern.size == 2 ? Lines : Triangles;
}

} // namespace tepui::gles2_tier
