#include "gl/buffer/buffer.h"
#include "gl/command/stream.h"
#include "gl/context/context.h"
#include "gl/state/value.h"

namespace tepui::gl {
namespace {

constexpr GLbitfield kReadWrite = GL_MAP_READ_BIT | GL_MAP_WRITE_BIT;
constexpr GLbitfield kNotForReading =
    GL_MAP_INVALIDATE_RANGE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT | GL_MAP_UNSYNCHRONIZED_BIT;

uint8_t* find_bytes(Stream& stream, Buffer& buffer, uint64_t offset, uint64_t length, GLbitfield access) {
    if (!(access & GL_MAP_WRITE_BIT))
        return const_cast<uint8_t*>(buffer.read(stream)) + offset;
    if (access & GL_MAP_INVALIDATE_BUFFER_BIT ||
        (access & GL_MAP_INVALIDATE_RANGE_BIT && length == buffer.size()))
        buffer.allocate(stream, buffer.size());
    if (access & GL_MAP_UNSYNCHRONIZED_BIT)
        return buffer.modify_unsynchronized(stream, offset, length);
    return buffer.modify(stream, offset, length);
}

void* map(Context& context, Buffer& buffer, uint64_t offset, uint64_t length, GLbitfield access) {
    buffer.check_unmapped();
    context.stream.submit_if_full();
    buffer.mapping = {find_bytes(context.stream, buffer, offset, length, access), offset, length, access};
    // The three tokens are in the order of the two bits' values.
    buffer.last_access = GL_READ_ONLY + (access & kReadWrite) - GL_MAP_READ_BIT;
    context.stream.invalidate(Dirty::VertexArrays);
    return buffer.mapping.pointer;
}

Buffer& mapped_buffer(Context& context, GLenum target) {
    Buffer& buffer = bound_buffer(context, target);
    if (!buffer.mapping.access)
        invalid_operation("buffer %u is not mapped", buffer.name);
    return buffer;
}

Value parameter(Context& context, GLenum target, GLenum name) {
    const auto buffer = [&]() -> const Buffer& { return bound_buffer(context, target); };
    switch (context.profile.knows(name) ? name : GL_NONE) {
    case GL_BUFFER_SIZE: return buffer().size();
    case GL_BUFFER_USAGE: return buffer().usage;
    case GL_BUFFER_ACCESS: return context.profile.is_es() ? GL_WRITE_ONLY : buffer().last_access;
    case GL_BUFFER_MAPPED: return buffer().mapping.access != 0;
    case GL_BUFFER_ACCESS_FLAGS: return buffer().mapping.access;
    case GL_BUFFER_MAP_OFFSET: return buffer().mapping.offset;
    case GL_BUFFER_MAP_LENGTH: return buffer().mapping.length;
    default: invalid_enum("buffer parameter", name);
    }
}

} // namespace

void* api::MapBuffer(Context& context, GLenum target, GLenum access) {
    if (access < GL_READ_ONLY || access > GL_READ_WRITE || !context.profile.knows(access))
        invalid_enum("access", access);
    Buffer& buffer = bound_buffer(context, target);
    return map(context, buffer, 0, buffer.size(), access - GL_READ_ONLY + GL_MAP_READ_BIT);
}

void* api::MapBufferRange(Context& context, GLenum target, GLintptr offset, GLsizeiptr length,
                          GLbitfield access) {
    Buffer& buffer = bound_buffer(context, target);
    buffer.check_range(offset, length);
    if (access & ~(kReadWrite | kNotForReading | GL_MAP_FLUSH_EXPLICIT_BIT))
        invalid_value("the access 0x%x has unknown bits", access);
    if (length == 0)
        invalid_operation("the length is zero");
    if (!(access & kReadWrite))
        invalid_operation("the access is neither for reading nor for writing");
    if (access & GL_MAP_READ_BIT && access & kNotForReading)
        invalid_operation("a range that is read cannot be invalidated or unsynchronized");
    if (access & GL_MAP_FLUSH_EXPLICIT_BIT && !(access & GL_MAP_WRITE_BIT))
        invalid_operation("GL_MAP_FLUSH_EXPLICIT_BIT needs GL_MAP_WRITE_BIT");
    return map(context, buffer, offset, length, access);
}

// Memory is coherent, so there is only the call to check.
void api::FlushMappedBufferRange(Context& context, GLenum target, GLintptr offset, GLsizeiptr length) {
    check_not_negative("the offset", offset);
    check_not_negative("the length", length);
    const BufferMapping& mapping = mapped_buffer(context, target).mapping;
    if (!(mapping.access & GL_MAP_FLUSH_EXPLICIT_BIT))
        invalid_operation("the buffer was mapped without GL_MAP_FLUSH_EXPLICIT_BIT");
    if (static_cast<uint64_t>(offset) + length > mapping.length)
        invalid_value("the range ends past the %ju bytes that are mapped", mapping.length);
}

GLboolean api::UnmapBuffer(Context& context, GLenum target) {
    mapped_buffer(context, target).mapping = {};
    return GL_TRUE;
}

void api::GetBufferParameteriv(Context& context, GLenum target, GLenum name, GLint* values) {
    parameter(context, target, name).store(values);
}

void api::GetBufferPointerv(Context& context, GLenum target, GLenum name, void** pointer) {
    if (name != GL_BUFFER_MAP_POINTER)
        invalid_enum("buffer pointer", name);
    store_result<void*>(pointer, bound_buffer(context, target).mapping.pointer);
}

} // namespace tepui::gl
