// From a draw's arguments to the encoder.

#include "gl/draw/draw.h"

#include "gl/fixed/compatibility.h"
#include "util/bits.h"

#include <algorithm>
#include <cstring>

namespace tepui::gl {
namespace {

// A longer draw stops where its arrays do, so that a wrong count cannot take minutes.
constexpr uint32_t kMaxVerticesPastArrays = 1 << 16;

bool needs_single_vertices(const Context& context) {
    return context.compatibility->lists.is_recording || context.compatibility->render_mode.mode != GL_RENDER;
}

void record(Context& context, const hal::Draw& draw) {
    if (context.draw.has_limited_capture) [[unlikely]]
        reserve_captured_vertices(context, draw);
    context.stream.encoder().draw(draw);
    context.stream.submit_if_full();
}

struct IndexRange {
    uint32_t lowest = UINT32_MAX;
    uint32_t highest = 0;
};

template <typename Index>
IndexRange find_range(const uint8_t* indices, uint32_t count, std::optional<uint32_t> restart) {
    IndexRange range;
    for (size_t position = 0; position < count; ++position) {
        Index index;
        std::memcpy(&index, indices + position * sizeof(Index), sizeof(Index));
        if (index != restart)
            range = {std::min<uint32_t>(range.lowest, index), std::max<uint32_t>(range.highest, index)};
    }
    return range;
}

// Returns false if the indices name no vertex that can exist.
bool upload_indexed_vertices(Context& context, const uint8_t* indices, uint8_t index_size,
                             const hal::Draw& draw) {
    const auto find = index_size == 1   ? find_range<uint8_t>
                      : index_size == 2 ? find_range<uint16_t>
                                        : find_range<uint32_t>;
    const IndexRange range = find(indices, draw.count, restart_index(context.state, index_size));
    const int64_t first = std::max<int64_t>(int64_t{range.lowest} + draw.base_vertex, 0);
    const int64_t last = int64_t{range.highest} + draw.base_vertex;
    if (last < first || last > INT32_MAX)
        return false;
    upload_client_arrays(context, {static_cast<uint32_t>(first), static_cast<uint32_t>(last - first + 1),
                                   draw.first_instance, draw.instance_count});
    return true;
}

void draw_client_indices(Context& context, const hal::Draw& draw, uint8_t index_size,
                         const uint8_t* indices) {
    if (!indices ||
        (context.draw.client_attributes && !upload_indexed_vertices(context, indices, index_size, draw)))
        return;
    set_index_buffer(context, context.stream.upload_geometry(indices, uint64_t{draw.count} * index_size),
                     index_size);
    record(context, draw);
}

void draw_buffered_indices(Context& context, GLenum mode, hal::Draw draw, uint8_t index_size,
                           uint64_t offset) {
    Buffer& buffer = *context.vertex_array->element_buffer;
    draw.count = std::min<uint64_t>(draw.count, buffer.range(offset).size / index_size);
    if (draw.count == 0)
        return;
    if (context.draw.client_attributes) {
        // Reading may submit the batch.
        const uint8_t* indices = buffer.read(context.stream) + offset;
        if (!is_ready(context, mode) || !upload_indexed_vertices(context, indices, index_size, draw))
            return;
    }
    // Draws from one buffer share the driver's binding of it.
    const bool shares_binding = offset % index_size == 0 && offset <= UINT32_MAX;
    draw.first = shares_binding ? offset / index_size : 0;
    set_index_buffer(context, buffer.range(shares_binding ? 0 : offset), index_size);
    record(context, draw);
}

void draw_without_indices(Context& context, hal::Draw draw) {
    const uint32_t in_arrays = context.draw.vertex_limit - std::min(draw.first, context.draw.vertex_limit);
    draw.count = std::min(draw.count, std::max(in_arrays, kMaxVerticesPastArrays));
    if (context.draw.client_attributes)
        upload_client_arrays(context, {draw.first, draw.count, draw.first_instance, draw.instance_count});
    record(context, draw);
}

void draw_now(Context& context, const DrawCall& call) {
    if (!is_ready(context, call.mode) || call.count == 0 || call.instance_count == 0)
        return;
    const hal::Draw draw{kPrimitiveModes[call.mode].topology,
                         call.index_type != GL_NONE,
                         call.first,
                         call.count,
                         call.base_vertex,
                         call.base_instance,
                         call.instance_count,
                         call.draw_index};
    if (!draw.indexed)
        draw_without_indices(context, draw);
    else if (context.vertex_array->element_buffer)
        draw_buffered_indices(context, call.mode, draw, index_size_of(call.index_type),
                              reinterpret_cast<uintptr_t>(call.indices));
    else
        draw_client_indices(context, draw, index_size_of(call.index_type),
                            static_cast<const uint8_t*>(call.indices));
}

void send_vertices(Context& context, const DrawCall& call) {
    const auto count = static_cast<GLsizei>(call.count);
    for (uint32_t instance = 0; instance < call.instance_count; ++instance) {
        if (call.index_type == GL_NONE)
            send_arrays(context, call.mode, static_cast<GLint>(call.first), count);
        else
            send_elements(context, call.mode, count, call.index_type, call.indices, call.base_vertex);
    }
}

} // namespace

std::optional<uint32_t> restart_index(const State& state, uint8_t index_size) {
    if (state.has(Cap::PrimitiveRestartFixedIndex))
        return low_bits(8 * index_size);
    return state.has(Cap::PrimitiveRestart) ? std::optional(state.restart_index) : std::nullopt;
}

uint8_t index_size_of(GLenum type) {
    switch (type) {
    case GL_UNSIGNED_BYTE: return 1;
    case GL_UNSIGNED_SHORT: return 2;
    case GL_UNSIGNED_INT: return 4;
    default: invalid_enum("index type", type);
    }
}

void set_index_buffer(Context& context, const hal::BufferRange& range, uint8_t index_size) {
    const hal::IndexBuffer buffer{range, index_size, restart_index(context.state, index_size)};
    if (buffer == context.draw.index_buffer)
        return;
    context.draw.index_buffer = buffer;
    context.stream.encoder().set_index_buffer(buffer);
}

void draw(Context& context, const DrawCall& call) {
    if (needs_single_vertices(context)) [[unlikely]]
        send_vertices(context, call);
    else
        draw_now(context, call);
}

void draw_arrays(Context& context, GLenum mode, uint32_t first, uint32_t count) {
    draw_now(context, {mode, first, count});
}

} // namespace tepui::gl
