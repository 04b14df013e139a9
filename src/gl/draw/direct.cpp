// The draws whose arguments are in the call.

#include "gl/draw/draw.h"
#include "util/float_mode.h"

#include <bit>

namespace tepui::gl {
namespace {

// Whether nothing has changed since the last draw, which proved the mode valid.
[[gnu::always_inline]] inline bool is_plain(const Context& context, GLenum mode) {
    return context.dirty.empty() && context.draw.plain_mode == mode && !needs_single_vertices(context);
}

// The stubs of plain draws leave the floating-point mode alone, so all that is not plain sets it.
[[gnu::noinline]] void submit_if_full(Context& context) {
    const DefaultFloatMode float_mode;
    context.stream.submit_if_full();
}

[[gnu::always_inline]] inline void record_plain(Context& context, const hal::Draw& draw) {
    context.stream.encoder().draw(draw);
    if (++context.draw.plain_draws == 0) [[unlikely]]
        submit_if_full(context);
}

DrawCall checked_arrays(const Context& context, GLenum mode, GLint first, GLsizei count) {
    check_primitive_mode(context, mode);
    check_not_negative("the first vertex", first);
    check_not_negative("the count", count);
    return {mode, static_cast<uint32_t>(first), static_cast<uint32_t>(count)};
}

DrawCall checked_elements(const Context& context, GLenum mode, GLsizei count, GLenum type,
                          const void* indices, GLint base_vertex) {
    check_primitive_mode(context, mode);
    index_size_of(type);
    check_not_negative("the count", count);
    return {mode, 0, static_cast<uint32_t>(count), type, indices, base_vertex};
}

// These two stay apart, so that a plain draw saves no registers for them.
[[gnu::noinline]] void draw_checked_arrays(Context& context, GLenum mode, GLint first, GLsizei count) {
    const DefaultFloatMode float_mode;
    draw(context, checked_arrays(context, mode, first, count));
}

[[gnu::noinline]] void draw_checked_elements(Context& context, GLenum mode, GLsizei count, GLenum type,
                                             const void* indices, GLint base_vertex) {
    const DefaultFloatMode float_mode;
    draw(context, checked_elements(context, mode, count, type, indices, base_vertex));
}

void draw_instances(Context& context, DrawCall call, GLsizei instance_count, GLuint base_instance) {
    check_not_negative("the number of instances", instance_count);
    if (context.compatibility->lists.is_recording)
        invalid_operation("a display list cannot hold an instanced draw");
    call.instance_count = instance_count;
    call.base_instance = base_instance;
    draw(context, call);
}

// `describe` checks one draw and gives it. None is drawn unless all are valid.
template <typename Describe>
void draw_several(Context& context, GLenum mode, GLsizei draw_count, Describe describe) {
    check_primitive_mode(context, mode);
    check_not_negative("the number of draws", draw_count);
    for (GLsizei index = 0; index < draw_count; ++index)
        describe(index);
    for (GLsizei index = 0; index < draw_count; ++index) {
        DrawCall call = describe(index);
        call.draw_index = index;
        draw(context, call);
    }
}

GLenum mode_at(const GLenum* modes, GLint stride, GLsizei index) {
    return *reinterpret_cast<const GLenum*>(reinterpret_cast<const uint8_t*>(modes) +
                                            ptrdiff_t{stride} * index);
}

} // namespace

void api::DrawArrays(Context& context, GLenum mode, GLint first, GLsizei count) {
    const auto start = static_cast<uint32_t>(first);
    const auto vertices = static_cast<uint32_t>(count);
    if (is_plain(context, mode) && first >= 0 && count > 0 && start + vertices <= context.draw.vertex_limit)
        record_plain(context, {kPrimitiveModes[mode].topology, false, start, vertices});
    else
        draw_checked_arrays(context, mode, first, count);
}

void api::DrawArraysInstancedBaseInstance(Context& context, GLenum mode, GLint first, GLsizei count,
                                          GLsizei instance_count, GLuint base_instance) {
    draw_instances(context, checked_arrays(context, mode, first, count), instance_count, base_instance);
}

void api::DrawArraysInstanced(Context& context, GLenum mode, GLint first, GLsizei count,
                              GLsizei instance_count) {
    DrawArraysInstancedBaseInstance(context, mode, first, count, instance_count, 0);
}

void api::DrawElementsBaseVertex(Context& context, GLenum mode, GLsizei count, GLenum type,
                                 const void* indices, GLint base_vertex) {
    const DrawCache& cache = context.draw;
    // Rotating leaves an offset that is not aligned out of range.
    const uint64_t first = std::rotr(reinterpret_cast<uintptr_t>(indices), cache.index_buffer.index_size / 2);
    const auto vertices = static_cast<uint32_t>(count);
    if (is_plain(context, mode) && type == cache.plain_index_type &&
        !context.state.enabled.has_any(kRestarts) && count > 0 && first < cache.plain_indices &&
        vertices <= cache.plain_indices - first)
        record_plain(context, {kPrimitiveModes[mode].topology, true, static_cast<uint32_t>(first), vertices,
                               base_vertex});
    else
        draw_checked_elements(context, mode, count, type, indices, base_vertex);
}

void api::DrawElements(Context& context, GLenum mode, GLsizei count, GLenum type, const void* indices) {
    DrawElementsBaseVertex(context, mode, count, type, indices, 0);
}

void api::DrawElementsInstancedBaseVertexBaseInstance(Context& context, GLenum mode, GLsizei count,
                                                      GLenum type, const void* indices,
                                                      GLsizei instance_count, GLint base_vertex,
                                                      GLuint base_instance) {
    draw_instances(context, checked_elements(context, mode, count, type, indices, base_vertex),
                   instance_count, base_instance);
}

void api::DrawElementsInstancedBaseInstance(Context& context, GLenum mode, GLsizei count, GLenum type,
                                            const void* indices, GLsizei instance_count,
                                            GLuint base_instance) {
    DrawElementsInstancedBaseVertexBaseInstance(context, mode, count, type, indices, instance_count, 0,
                                                base_instance);
}

void api::DrawElementsInstancedBaseVertex(Context& context, GLenum mode, GLsizei count, GLenum type,
                                          const void* indices, GLsizei instance_count, GLint base_vertex) {
    DrawElementsInstancedBaseVertexBaseInstance(context, mode, count, type, indices, instance_count,
                                                base_vertex, 0);
}

void api::DrawElementsInstanced(Context& context, GLenum mode, GLsizei count, GLenum type,
                                const void* indices, GLsizei instance_count) {
    DrawElementsInstancedBaseVertexBaseInstance(context, mode, count, type, indices, instance_count, 0, 0);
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
    draw_several(context, mode, draw_count,
                 [&](GLsizei index) { return checked_arrays(context, mode, firsts[index], counts[index]); });
}

void api::MultiDrawElementsBaseVertex(Context& context, GLenum mode, const GLsizei* counts, GLenum type,
                                      const void* const* indices, GLsizei draw_count,
                                      const GLint* base_vertices) {
    index_size_of(type);
    draw_several(context, mode, draw_count, [&](GLsizei index) {
        return checked_elements(context, mode, counts[index], type, indices[index],
                                base_vertices ? base_vertices[index] : 0);
    });
}

void api::MultiDrawElements(Context& context, GLenum mode, const GLsizei* counts, GLenum type,
                            const void* const* indices, GLsizei draw_count) {
    MultiDrawElementsBaseVertex(context, mode, counts, type, indices, draw_count, nullptr);
}

void api::MultiModeDrawArraysIBM(Context& context, const GLenum* modes, const GLint* firsts,
                                 const GLsizei* counts, GLsizei draw_count, GLint mode_stride) {
    for (GLsizei index = 0; index < draw_count; ++index) {
        if (counts[index] > 0)
            DrawArrays(context, mode_at(modes, mode_stride, index), firsts[index], counts[index]);
    }
}

void api::MultiModeDrawElementsIBM(Context& context, const GLenum* modes, const GLsizei* counts, GLenum type,
                                   const void* const* indices, GLsizei draw_count, GLint mode_stride) {
    for (GLsizei index = 0; index < draw_count; ++index) {
        if (counts[index] > 0)
            DrawElements(context, mode_at(modes, mode_stride, index), counts[index], type, indices[index]);
    }
}

} // namespace tepui::gl
