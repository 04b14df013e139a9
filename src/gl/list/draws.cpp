#include "gl/dispatch/slots.h"
#include "gl/list/display_list.h"
#include "gl/pixel/client_pixels.h"
#include "gl/vertex/vertex_array.h"

namespace tepui::gl {

void record_arrays(Context& context, GLenum mode, GLint first, GLsizei count) {
    DISPATCH(context, Begin, mode);
    for (GLsizei index = 0; index < std::min(count, INT32_MAX - first); ++index)
        api::ArrayElement(context, first + index);
    DISPATCH(context, End);
}

void record_elements(Context& context, GLenum mode, GLsizei count, GLenum type, const void* indices,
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
