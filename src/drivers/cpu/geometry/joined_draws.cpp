#include "drivers/cpu/geometry/joined_draws.h"

#include "drivers/cpu/geometry/topology.h"

namespace tepui::cpu {

namespace {

template <typename VertexAt>
uint32_t* list_triangles(const JoinedDraws& draws, uint32_t* out, VertexAt vertex_at) {
    for (const DrawRange range : std::span(draws.begin, draws.end)) {
        for (uint32_t position = 0; position + 3 <= range.count; position += 3) {
            *out++ = vertex_at(range, position);
            *out++ = vertex_at(range, position + 1);
            *out++ = vertex_at(range, position + 2);
        }
    }
    return out;
}

template <typename VertexAt>
uint32_t* list_vertices(const PassItem& item, uint32_t* out, VertexAt vertex_at) {
    const JoinedDraws& draws = *item.joined;
    if (draws.topology == hal::Topology::Triangles)
        return list_triangles(draws, out, vertex_at);
    const bool last_provokes = item.shading.state->raster.provoking_vertex_last;
    const unsigned corners = vertices_per_primitive(draws.topology);
    for (const DrawRange range : std::span(draws.begin, draws.end)) {
        for (uint32_t n = 0; n < primitive_count(draws.topology, range.count); ++n) {
            const auto positions = primitive_vertices(draws.topology, n, range.count, last_provokes);
            for (unsigned index = 0; index < corners; ++index)
                *out++ = vertex_at(range, positions[corner_in_order(index, corners, last_provokes)]);
        }
    }
    return out;
}

} // namespace

IndexStream list_joined_draws(const PassItem& item, JoinedIndices& indices) {
    const auto in_order = [](const DrawRange& range, uint32_t position) { return range.first + position; };
    const auto by_index = [source = item.inputs->indices](const DrawRange& range, uint32_t position) {
        return range.base_vertex + source[uint64_t{range.first} + position];
    };
    const uint32_t* end = item.joined->indexed ? list_vertices(item, indices.data(), by_index)
                                               : list_vertices(item, indices.data(), in_order);
    return {reinterpret_cast<const uint8_t*>(indices.data()), static_cast<uint32_t>(end - indices.data()),
            sizeof(uint32_t)};
}

} // namespace tepui::cpu
