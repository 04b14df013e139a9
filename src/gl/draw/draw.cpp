#include "gl/command/stream.h"
#include "gl/draw/prepare.h"
#include "gl/fixed/compatibility.h"

#include <algorithm>
#include <cstring>

namespace tepui::gl {
namespace {

using hal::Topology;

// By token, from GL_POINTS.
constexpr Topology kTopologies[] = {
    Topology::Points,    Topology::Lines,         Topology::LineLoop,    Topology::LineStrip,
    Topology::Triangles, Topology::TriangleStrip, Topology::TriangleFan, Topology::Quads,
    Topology::QuadStrip, Topology::Polygon,
};

Topology topology_of(const Context& context, GLenum mode) {
    check_primitive_mode(context, mode);
    return kTopologies[mode];
}

uint8_t index_size_of(GLenum type) {
    switch (type) {
    case GL_UNSIGNED_BYTE: return 1;
    case GL_UNSIGNED_SHORT: return 2;
    case GL_UNSIGNED_INT: return 4;
    default: invalid_enum("index type", type);
    }
}

bool is_ready(Context& context, Topology topology) {
    const GLenum form = topology == Topology::Points     ? GL_POINT
                        : topology < Topology::Triangles ? GL_LINE
                                                         : GL_FILL;
    context.update(context.programs.rasterized_as, form, Dirty::FixedFunction);
    return context.dirty.empty() || prepare_draw(context);
}

bool needs_single_vertices(const Context& context) {
    return context.compatibility->lists.open || context.compatibility->render_mode.mode != GL_RENDER;
}

void record(Context& context, const hal::Draw& draw) {
    context.stream.encoder().draw(draw);
    context.stream.submit_if_full();
}

struct IndexRange {
    uint32_t lowest = UINT32_MAX;
    uint32_t highest = 0;
};

template <typename Index>
IndexRange find_range(const uint8_t* indices, uint32_t count) {
    IndexRange range;
    for (size_t position = 0; position < count; ++position) {
        Index index;
        std::memcpy(&index, indices + position * sizeof(Index), sizeof(Index));
        range = {std::min<uint32_t>(range.lowest, index), std::max<uint32_t>(range.highest, index)};
    }
    return range;
}

// Returns false if the indices name no vertex that can exist.
bool upload_indexed_vertices(Context& context, const uint8_t* indices, uint8_t index_size,
                             const hal::Draw& draw) {
    const IndexRange range = index_size == 1   ? find_range<uint8_t>(indices, draw.count)
                             : index_size == 2 ? find_range<uint16_t>(indices, draw.count)
                                               : find_range<uint32_t>(indices, draw.count);
    const int64_t first = std::max<int64_t>(int64_t{range.lowest} + draw.base_vertex, 0);
    const int64_t last = int64_t{range.highest} + draw.base_vertex;
    if (last < 0 || last > INT32_MAX)
        return false;
    upload_client_arrays(context, static_cast<uint32_t>(first), static_cast<uint32_t>(last - first + 1));
    return true;
}

void set_index_buffer(Context& context, const hal::IndexBuffer& buffer) {
    if (buffer == context.draw.index_buffer)
        return;
    context.draw.index_buffer = buffer;
    context.stream.encoder().set_index_buffer(buffer);
}

void draw_client_indices(Context& context, const hal::Draw& draw, uint8_t index_size,
                         const uint8_t* indices) {
    if (!indices ||
        (context.draw.client_attributes && !upload_indexed_vertices(context, indices, index_size, draw)))
        return;
    set_index_buffer(
        context, {context.stream.upload_geometry(indices, uint64_t{draw.count} * index_size), index_size});
    record(context, draw);
}

void draw_buffered_indices(Context& context, hal::Draw draw, uint8_t index_size, uint64_t offset) {
    Buffer& buffer = *context.vertex_array->element_buffer;
    draw.count = std::min<uint64_t>(draw.count, buffer.range(offset).size / index_size);
    if (draw.count == 0)
        return;
    if (context.draw.client_attributes) {
        // Reading may submit the batch.
        const uint8_t* indices = buffer.read(context.stream) + offset;
        if (!is_ready(context, draw.topology) || !upload_indexed_vertices(context, indices, index_size, draw))
            return;
    }
    // Draws from one buffer share the driver's binding of it.
    const bool shares_binding = offset % index_size == 0 && offset <= UINT32_MAX;
    draw.first = shares_binding ? offset / index_size : 0;
    set_index_buffer(context, {buffer.range(shares_binding ? 0 : offset), index_size});
    record(context, draw);
}

void check_counts(const GLsizei* counts, GLsizei draw_count) {
    check_not_negative("the number of draws", draw_count);
    for (const GLsizei count : std::span(counts, draw_count))
        check_not_negative("a count", count);
}

} // namespace

void check_primitive_mode(const Context& context, GLenum mode) {
    if (mode > GL_TRIANGLE_FAN && (mode > GL_POLYGON || !context.profile.is_compatibility()))
        invalid_enum("primitive mode", mode);
}

void draw_arrays(Context& context, GLenum mode, uint32_t first, uint32_t count) {
    if (!is_ready(context, kTopologies[mode]) || count == 0 || first >= context.draw.vertex_limit)
        return;
    count = std::min(count, context.draw.vertex_limit - first);
    if (context.draw.client_attributes)
        upload_client_arrays(context, first, count);
    record(context, {.topology = kTopologies[mode], .first = first, .count = count});
}

void api::DrawArrays(Context& context, GLenum mode, GLint first, GLsizei count) {
    check_primitive_mode(context, mode);
    check_not_negative("the first vertex", first);
    check_not_negative("the count", count);
    if (needs_single_vertices(context)) [[unlikely]]
        send_arrays(context, mode, first, count);
    else
        draw_arrays(context, mode, first, count);
}

void api::DrawElementsBaseVertex(Context& context, GLenum mode, GLsizei count, GLenum type,
                                 const void* indices, GLint base_vertex) {
    const hal::Draw draw{.topology = topology_of(context, mode),
                         .indexed = true,
                         .count = static_cast<uint32_t>(count),
                         .base_vertex = base_vertex};
    const uint8_t index_size = index_size_of(type);
    check_not_negative("the count", count);
    if (needs_single_vertices(context)) [[unlikely]]
        return send_elements(context, mode, count, type, indices, base_vertex);
    if (!is_ready(context, draw.topology) || count == 0)
        return;
    if (context.vertex_array->element_buffer)
        draw_buffered_indices(context, draw, index_size, reinterpret_cast<uintptr_t>(indices));
    else
        draw_client_indices(context, draw, index_size, static_cast<const uint8_t*>(indices));
}

void api::DrawElements(Context& context, GLenum mode, GLsizei count, GLenum type, const void* indices) {
    DrawElementsBaseVertex(context, mode, count, type, indices, 0);
}

// Applications give wrong ranges, so the indices decide.
void api::DrawRangeElementsBaseVertex(Context& context, GLenum mode, GLuint start, GLuint end, GLsizei count,
                                      GLenum type, const void* indices, GLint base_vertex) {
    if (end < start)
        invalid_value("the range ends at %u, before its start at %u", end, start);
    DrawElementsBaseVertex(context, mode, count, type, indices, base_vertex);
}

void api::DrawRangeElements(Context& context, GLenum mode, GLuint start, GLuint end, GLsizei count,
                            GLenum type, const void* indices) {
    DrawRangeElementsBaseVertex(context, mode, start, end, count, type, indices, 0);
}

void api::MultiDrawArrays(Context& context, GLenum mode, const GLint* firsts, const GLsizei* counts,
                          GLsizei draw_count) {
    check_primitive_mode(context, mode);
    check_counts(counts, draw_count);
    for (GLsizei index = 0; index < draw_count; ++index)
        DrawArrays(context, mode, firsts[index], counts[index]);
}

void api::MultiDrawElementsBaseVertex(Context& context, GLenum mode, const GLsizei* counts, GLenum type,
                                      const void* const* indices, GLsizei draw_count,
                                      const GLint* base_vertices) {
    check_primitive_mode(context, mode);
    index_size_of(type);
    check_counts(counts, draw_count);
    for (GLsizei index = 0; index < draw_count; ++index)
        DrawElementsBaseVertex(context, mode, counts[index], type, indices[index],
                               base_vertices ? base_vertices[index] : 0);
}

void api::MultiDrawElements(Context& context, GLenum mode, const GLsizei* counts, GLenum type,
                            const void* const* indices, GLsizei draw_count) {
    MultiDrawElementsBaseVertex(context, mode, counts, type, indices, draw_count, nullptr);
}

} // namespace tepui::gl
