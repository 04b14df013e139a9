#include "format/convert.h"
#include "gl/draw/draw.h"
#include "gl/fixed/compatibility.h"
#include "gl/pixel/client_pixels.h"

#include <algorithm>
#include <numeric>

namespace tepui::gl {
namespace {

constexpr uint32_t kMaxHostVertices = 1 << 25;

void send_element(Context& context, uint32_t index) {
    const VertexArray& arrays = *context.vertex_array;
    constexpr uint32_t kPositions = 1u | 1u << kPositionAttribute;
    for (const unsigned attribute : SetBits(arrays.enabled & ~kPositions))
        set_current_attribute(context, attribute, fetch_attribute(context, attribute, index));
    if (arrays.enabled & kPositions)
        set_current_attribute(context, kPositionAttribute, fetch_attribute(context, 0, index));
}

void send_primitive(Context& context, GLenum mode, std::span<const uint32_t> elements) {
    if (!context.compatibility->lists.is_recording)
        return report_elements(context, mode, elements);
    api::Begin(context, mode);
    for (const uint32_t element : elements)
        send_element(context, element);
    api::End(context);
}

std::vector<uint32_t> read_indices(Context& context, uint32_t count, GLenum type, const void* indices) {
    ClientPixels layout{client_format(GL_COLOR_INDEX, type), {count}};
    const auto* bytes = static_cast<const uint8_t*>(indices);
    if (Buffer* buffer = context.vertex_array->element_buffer.get()) {
        buffer->check_unmapped();
        const hal::BufferRange range = buffer->range(reinterpret_cast<uintptr_t>(indices));
        layout.extent.width = std::min<uint64_t>(count, range.size / layout.format.pixel_bytes);
        bytes = buffer->read(context.stream) + range.offset;
    }
    std::vector<uint32_t> elements(bytes ? layout.extent.width : 0);
    if (!elements.empty())
        layout.read_indices(bytes, elements.data());
    return elements;
}

} // namespace

Vec4 fetch_attribute(Context& context, unsigned attribute, uint32_t index) {
    const VertexArray& arrays = *context.vertex_array;
    if (attribute == 0 && !arrays.is_enabled(0) && arrays.is_enabled(kPositionAttribute))
        attribute = kPositionAttribute;
    if (!arrays.is_enabled(attribute))
        return context.state.current.attributes[attribute];
    const ArrayAttribute& array = arrays.attributes[attribute];
    const ArraySource source = arrays.source(attribute);
    const uint64_t offset = source.divisor ? 0 : uint64_t{source.stride} * index;
    if (source.pointer)
        return unpack_color(array.format, source.pointer + offset).floats();
    if (!source.buffer)
        return kOpaqueBlack;
    source.buffer->check_unmapped();
    const hal::BufferRange range = source.buffer->range(source.offset);
    if (offset + array.element_size > range.size)
        return kOpaqueBlack;
    return unpack_color(array.format, source.buffer->read(context.stream) + range.offset + offset).floats();
}

void api::ArrayElement(Context& context, GLint index) {
    if (restart_index(context.state, sizeof(index)) == static_cast<uint32_t>(index))
        return PrimitiveRestartNV(context);
    check_not_negative("the index", index);
    send_element(context, index);
}

void for_each_run(Context& context, const DrawCall& call,
                  FunctionRef<void(std::span<const uint32_t>)> visit) {
    if (call.index_type == GL_NONE) {
        if (call.count > kMaxHostVertices)
            fail(GL_OUT_OF_MEMORY, "the draw is past the limit of %u vertices that the host assembles",
                 kMaxHostVertices);
        std::vector<uint32_t> elements(call.count);
        std::iota(elements.begin(), elements.end(), call.first);
        return visit(elements);
    }
    std::vector<uint32_t> elements = read_indices(context, call.count, call.index_type, call.indices);
    const std::optional<uint32_t> restart = restart_index(context.state, index_size_of(call.index_type));
    for (auto start = elements.begin();; ++start) {
        const auto end = std::find(start, elements.end(), restart);
        std::for_each(start, end,
                      [&](uint32_t& element) { element = (element + call.base_vertex) & INT32_MAX; });
        visit({start, end});
        if ((start = end) == elements.end())
            return;
    }
}

void send_vertices(Context& context, const DrawCall& call) {
    for (uint32_t instance = 0; instance < call.instance_count; ++instance)
        for_each_run(context, call, [&](std::span<const uint32_t> elements) {
            send_primitive(context, call.mode, elements);
        });
}

} // namespace tepui::gl
