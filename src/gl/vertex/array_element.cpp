#include "format/convert.h"
#include "gl/dispatch/slots.h"
#include "gl/pixel/client_pixels.h"
#include "gl/vertex/immediate.h"
#include "util/bits.h"

namespace tepui::gl {
namespace {

Vec4 fetch(Context& context, unsigned attribute, uint32_t index) {
    const ArrayAttribute& array = context.vertex_array->attributes[attribute];
    const ArraySource source = context.vertex_array->source(attribute);
    const uint64_t offset = uint64_t{source.stride} * index;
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

// Through the table, so that a display list gets the values.
void send(Context& context, unsigned attribute, const Vec4& value) {
    const auto [x, y, z, w] = value;
    switch (attribute) {
    case kPositionAttribute: return DISPATCH(context, Vertex4f, x, y, z, w);
    case kNormalAttribute: return DISPATCH(context, Normal3f, x, y, z);
    case kColorAttribute: return DISPATCH(context, Color4f, x, y, z, w);
    case kSecondaryColorAttribute: return DISPATCH(context, SecondaryColor3f, x, y, z);
    case kFogCoordAttribute: return DISPATCH(context, FogCoordf, x);
    case kColorIndexAttribute: return DISPATCH(context, Indexf, x);
    case kEdgeFlagAttribute: return DISPATCH(context, EdgeFlag, x != 0);
    }
    if (attribute >= kFirstTexCoordAttribute)
        return DISPATCH(context, MultiTexCoord4f, GL_TEXTURE0 + attribute - kFirstTexCoordAttribute, x, y, z,
                        w);
    DISPATCH(context, VertexAttrib4f, attribute, x, y, z, w);
}

} // namespace

void api::ArrayElement(Context& context, GLint index) {
    check_not_negative("the index", index);
    const VertexArray& arrays = *context.vertex_array;
    for (const unsigned attribute : SetBits(arrays.enabled & ~(1u | 1u << kPositionAttribute)))
        send(context, attribute, fetch(context, attribute, index));
    const unsigned position = arrays.is_enabled(0) ? 0u : kPositionAttribute;
    if (arrays.is_enabled(position))
        send(context, kPositionAttribute, fetch(context, position, index));
}

void send_arrays(Context& context, GLenum mode, GLint first, GLsizei count) {
    DISPATCH(context, Begin, mode);
    for (GLsizei index = 0; index < std::min(count, INT32_MAX - first); ++index)
        api::ArrayElement(context, first + index);
    DISPATCH(context, End);
}

void send_elements(Context& context, GLenum mode, GLsizei count, GLenum type, const void* indices,
                   GLint base_vertex) {
    ClientPixels layout{client_format(GL_COLOR_INDEX, type), {static_cast<uint32_t>(count)}};
    const auto* bytes = static_cast<const uint8_t*>(indices);
    if (Buffer* buffer = context.vertex_array->element_buffer.get()) {
        buffer->check_unmapped();
        const hal::BufferRange range = buffer->range(reinterpret_cast<uintptr_t>(indices));
        layout.extent.width = std::min<uint64_t>(count, range.size / layout.format.pixel_bytes);
        bytes = buffer->read(context.stream) + range.offset;
    }
    std::vector<uint32_t> elements(bytes ? layout.extent.width : 0);
    if (elements.empty())
        return;
    layout.read_indices(bytes, elements.data());
    DISPATCH(context, Begin, mode);
    for (const uint32_t element : elements)
        api::ArrayElement(context, static_cast<GLint>((element + base_vertex) & INT32_MAX));
    DISPATCH(context, End);
}

} // namespace tepui::gl
