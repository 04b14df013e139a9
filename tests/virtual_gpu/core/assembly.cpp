#include "virtual_gpu/core/assembly.h"

#include "util/log.h"

namespace tepui::virtual_gpu {

std::vector<Corners> assemble(hal::Topology topology, uint32_t vertex_count) {
    using enum hal::Topology;
    std::vector<Corners> primitives;
    for (uint32_t last = 0; last < vertex_count; ++last) {
        switch (topology) {
        case Points: primitives.push_back({1, {last}}); break;
        case Lines:
        case LineStrip:
        case LineLoop:
            if (topology == Lines ? last % 2 == 1 : last >= 1)
                primitives.push_back({2, {last - 1, last}});
            break;
        case Triangles:
            if (last % 3 == 2)
                primitives.push_back({3, {last - 2, last - 1, last}});
            break;
        case Quads:
            if (last % 4 >= 2)
                primitives.push_back({3, {last - last % 4, last - 1, last}});
            break;
        case TriangleStrip:
        case QuadStrip:
            if (last >= 2)
                primitives.push_back({3, {last - 2 + last % 2, last - 1 - last % 2, last}});
            break;
        case TriangleFan:
        case Polygon:
            if (last >= 2)
                primitives.push_back({3, {0, last - 1, last}});
            break;
        default: internal_error("no model assembles topology %d", static_cast<int>(topology));
        }
    }
    if (topology == LineLoop && vertex_count >= 2)
        primitives.push_back({2, {vertex_count - 1, 0}});
    return primitives;
}

} // namespace tepui::virtual_gpu
