#include "gl/buffer/buffer.h"
#include "gl/context/objects.h"
#include "gl/vertex/vertex_array.h"

#include <cstring>

namespace tepui::gl {
namespace {

constexpr GLenum kTargets[] = {GL_ARRAY_BUFFER,        GL_ELEMENT_ARRAY_BUFFER, GL_PIXEL_PACK_BUFFER,
                               GL_PIXEL_UNPACK_BUFFER, GL_COPY_READ_BUFFER,     GL_COPY_WRITE_BUFFER};

Ref<Buffer>& binding(Context& context, GLenum target) {
    switch (context.profile.knows(target) ? target : GL_NONE) {
    case GL_ARRAY_BUFFER: return context.array_buffer;
    case GL_ELEMENT_ARRAY_BUFFER: return context.vertex_array->element_buffer;
    case GL_PIXEL_PACK_BUFFER: return context.pack_buffer;
    case GL_PIXEL_UNPACK_BUFFER: return context.unpack_buffer;
    case GL_COPY_READ_BUFFER: return context.copy_read_buffer;
    case GL_COPY_WRITE_BUFFER: return context.copy_write_buffer;
    default: invalid_enum("buffer target", target);
    }
}

void unbind(Context& context, Buffer& buffer) {
    for (const GLenum target : kTargets) {
        if (context.profile.knows(target) && binding(context, target).get() == &buffer)
            binding(context, target) = nullptr;
    }
    for (ArrayAttribute& attribute : context.vertex_array->attributes) {
        if (attribute.buffer.get() == &buffer) {
            attribute.buffer = nullptr;
            attribute.is_orphaned = true;
        }
    }
    buffer.mapping = {};
    context.dirty.set(Dirty::VertexArrays);
}

std::span<const uint8_t> as_bytes(const void* data, GLsizeiptr size) {
    return {static_cast<const uint8_t*>(data), data ? static_cast<size_t>(size) : 0};
}

Buffer& accessible_buffer(Context& context, GLenum target, GLintptr offset, GLsizeiptr size) {
    Buffer& buffer = bound_buffer(context, target);
    buffer.check_range(offset, size);
    buffer.check_unmapped();
    return buffer;
}

} // namespace

Buffer& bound_buffer(Context& context, GLenum target) {
    Buffer* buffer = binding(context, target).get();
    if (!buffer)
        invalid_operation("no buffer is bound to %s", token_name(target).c_str());
    return *buffer;
}

void api::GenBuffers(Context& context, GLsizei n, GLuint* names) {
    generate_names(context.shared->buffers, n, names);
}

void api::DeleteBuffers(Context& context, GLsizei n, const GLuint* names) {
    delete_objects(context.shared->buffers, n, names, [&](Buffer& buffer) { unbind(context, buffer); });
}

GLboolean api::IsBuffer(Context& context, GLuint name) {
    return context.shared->buffers.find(name) != nullptr;
}

void api::BindBuffer(Context& context, GLenum target, GLuint name) {
    Ref<Buffer>& bound = binding(context, target);
    Buffer* buffer = name ? find_or_create(context.shared->buffers, name, false) : nullptr;
    if (bound.get() == buffer)
        return;
    bound = buffer;
    if (target == GL_ELEMENT_ARRAY_BUFFER)
        context.dirty.set(Dirty::VertexArrays);
}

void api::BufferData(Context& context, GLenum target, GLsizeiptr size, const void* data, GLenum usage) {
    if (usage < GL_STREAM_DRAW || usage > GL_DYNAMIC_COPY || !context.profile.knows(usage))
        invalid_enum("usage", usage);
    check_not_negative("the size", size);
    Buffer& buffer = bound_buffer(context, target);
    buffer.allocate(context.stream, size);
    buffer.usage = usage;
    buffer.mapping = {};
    buffer.last_access = GL_READ_WRITE;
    buffer.write(context.stream, 0, as_bytes(data, size));
}

void api::BufferSubData(Context& context, GLenum target, GLintptr offset, GLsizeiptr size, const void* data) {
    accessible_buffer(context, target, offset, size).write(context.stream, offset, as_bytes(data, size));
}

void api::GetBufferSubData(Context& context, GLenum target, GLintptr offset, GLsizeiptr size, void* data) {
    Buffer& buffer = accessible_buffer(context, target, offset, size);
    if (data && size)
        std::memcpy(data, buffer.read(context.stream) + offset, size);
}

void api::CopyBufferSubData(Context& context, GLenum read_target, GLenum write_target, GLintptr read_offset,
                            GLintptr write_offset, GLsizeiptr size) {
    Buffer& from = accessible_buffer(context, read_target, read_offset, size);
    Buffer& to = accessible_buffer(context, write_target, write_offset, size);
    if (&from == &to && std::abs(read_offset - write_offset) < size)
        invalid_value("the ranges overlap");
    if (size == 0)
        return;
    uint8_t* destination = to.modify(context.stream, write_offset, size);
    std::memcpy(destination, from.read(context.stream) + read_offset, size);
}

} // namespace tepui::gl
