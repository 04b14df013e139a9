#include "gl/state/get.h"
#include "gl/context/objects.h"
#include "gl/vertex/vertex_array.h"

namespace tepui::gl {

std::optional<Value> get_buffer_state(Context& context, GLenum name) {
    switch (name) {
    case GL_ARRAY_BUFFER_BINDING: return name_of(context.array_buffer);
    case GL_ELEMENT_ARRAY_BUFFER_BINDING: return name_of(context.vertex_array->element_buffer);
    case GL_PIXEL_PACK_BUFFER_BINDING: return name_of(context.pack_buffer);
    case GL_PIXEL_UNPACK_BUFFER_BINDING: return name_of(context.unpack_buffer);
    case GL_COPY_READ_BUFFER_BINDING: return name_of(context.copy_read_buffer);
    case GL_COPY_WRITE_BUFFER_BINDING: return name_of(context.copy_write_buffer);
    case GL_VERTEX_ARRAY_BINDING: return name_of(context.vertex_array);
    default: return {};
    }
}

} // namespace tepui::gl
