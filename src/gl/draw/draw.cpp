// From a draw's arguments to the encoder.

#include "gl/draw/draw.h"

#include "gl/context/scoped.h"
#include "gl/fixed/compatibility.h"
#include "util/bits.h"

#include <algorithm>
#include <cstring>
#include <limits>

namespace tepui::gl {
namespace {

// A longer draw stops where its arrays do, so that a wrong count cannot take minutes.
constexpr uint32_t kMaxVerticesPastArrays = 1 << 16;

// If only the device knows the condition yet, the draw reads it there.
bool is_ready_for_predicate(Context& context, GLenum mode) {
    if (!context.render_condition || context.render_condition->passes)
        return is_ready(context, mode);
    Resource* const word = context.render_condition->word.get();
    return is_prepared(context, mode, {&word, 1});
}

void record(Context& context, const hal::Draw& draw) {
    if (context.draw.has_limited_capture) [[unlikely]]
        reserve_captured_vertices(context, draw);
    hal::Encoder& encoder = context.stream.encoder();
    if (context.render_condition && !context.render_condition->passes) [[unlikely]] {
        encoder.set_predicate(context.render_condition->predicate());
        encoder.draw(draw);
        encoder.set_predicate({});
    } else {
        encoder.draw(draw);
    }
    context.stream.submit_if_full();
}

struct IndexRange {
    uint32_t lowest = UINT32_MAX;
    uint32_t highest = 0;
};

template <typename Index>
IndexRange find_range(const uint8_t* indices, uint32_t count, std::optional<uint32_t> restart) {
    const auto index_at = [indices](size_t position) {
        Index index;
        std::memcpy(&index, indices + position * sizeof(Index), sizeof(Index));
        return index;
    };
    // Whole groups, which the compiler makes vectors of.
    constexpr size_t kGroup = 16 / sizeof(Index);
    std::array<Index, kGroup> lowest;
    std::array<Index, kGroup> highest{};
    lowest.fill(std::numeric_limits<Index>::max());
    size_t position = 0;
    for (; !restart && position + kGroup <= count; position += kGroup) {
        for (size_t lane = 0; lane < kGroup; ++lane) {
            lowest[lane] = std::min(lowest[lane], index_at(position + lane));
            highest[lane] = std::max(highest[lane], index_at(position + lane));
        }
    }
    IndexRange range =
        position ? IndexRange{std::ranges::min(lowest), std::ranges::max(highest)} : IndexRange{};
    for (; position < count; ++position) {
        if (const Index index = index_at(position); index != restart)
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

void draw_buffered_indices(Context& context, const DrawCall& call, hal::Draw& draw) {
    const uint8_t index_size = index_size_of(call.index_type);
    const auto offset = reinterpret_cast<uintptr_t>(call.indices);
    Buffer& buffer = *context.vertex_array->element_buffer;
    draw.count = std::min<uint64_t>(draw.count, buffer.range(offset).size / index_size);
    if (draw.count == 0)
        return;
    if (context.draw.client_attributes) {
        // Reading may submit the batch.
        const uint8_t* indices = buffer.read(context.stream) + offset;
        if (!is_ready_for_predicate(context, call.mode) ||
            !upload_indexed_vertices(context, indices, index_size, draw))
            return;
    }
    // Draws from one buffer share the driver's binding of it.
    const bool shares_binding = offset % index_size == 0 && offset <= UINT32_MAX;
    draw.first = shares_binding ? offset / index_size : 0;
    set_index_buffer(context, buffer.range(shares_binding ? 0 : offset), index_size);
    if (shares_binding && !context.draw.index_buffer.restart_index) {
        context.draw.plain_index_type = call.index_type;
        context.draw.plain_indices = std::min<uint64_t>(buffer.size() / index_size, UINT32_MAX);
    }
    record(context, draw);
}

void draw_without_indices(Context& context, hal::Draw& draw) {
    const uint32_t in_arrays = context.draw.vertex_limit - std::min(draw.first, context.draw.vertex_limit);
    draw.count = std::min(draw.count, std::max(in_arrays, kMaxVerticesPastArrays));
    if (context.draw.client_attributes)
        upload_client_arrays(context, {draw.first, draw.count, draw.first_instance, draw.instance_count});
    record(context, draw);
}

hal::Draw translate(const DrawCall& call) {
    return {kPrimitiveModes[call.mode].topology,
            call.index_type != GL_NONE,
            call.first,
            call.count,
            call.base_vertex,
            call.base_instance,
            call.instance_count,
            call.draw_index};
}

void draw_now(Context& context, const DrawCall& call) {
    if (!is_ready_for_predicate(context, call.mode) || call.count == 0 || call.instance_count == 0)
        return;
    if (needs_pieces(context, call.mode)) [[unlikely]]
        return draw_in_pieces(context, call);
    if (needs_list(context, call.mode, call.index_type)) [[unlikely]]
        return draw_as_list(context, call);
    DrawCache& cache = context.draw;
    if (!cache.client_attributes && !cache.has_limited_capture && !context.render_condition &&
        !may_need_pieces(context))
        cache.plain_mode = call.mode;
    hal::Draw draw = translate(call);
    if (!draw.indexed)
        draw_without_indices(context, draw);
    else if (context.vertex_array->element_buffer)
        draw_buffered_indices(context, call, draw);
    else
        draw_client_indices(context, draw, index_size_of(call.index_type),
                            static_cast<const uint8_t*>(call.indices));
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
    context.draw.plain_indices = 0;
    context.stream.encoder().set_index_buffer(buffer);
}

void draw(Context& context, const DrawCall& call) {
    if (needs_single_vertices(context)) [[unlikely]]
        send_vertices(context, call);
    else
        draw_now(context, call);
}

void draw_list(Context& context, DrawCall call, GLenum mode, std::vector<uint32_t> elements) {
    if (elements.empty() || !is_ready_for_predicate(context, mode))
        return;
    for (uint32_t& element : elements)
        element -= call.base_vertex;
    call.mode = mode;
    call.first = 0;
    call.count = elements.size();
    call.index_type = GL_UNSIGNED_INT;
    const ScopedValue enabled(context.state.enabled,
                              context.state.enabled & Caps::from_bits(~kRestarts.bits));
    draw_client_indices(context, translate(call), sizeof(uint32_t),
                        reinterpret_cast<const uint8_t*>(elements.data()));
}

void draw_arrays(Context& context, GLenum mode, uint32_t first, uint32_t count) {
    draw_now(context, {mode, first, count});
}

} // namespace tepui::gl
