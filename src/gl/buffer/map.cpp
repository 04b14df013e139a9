#include "gl/buffer/buffer.h"
#include "gl/command/stream.h"
#include "gl/context/context.h"
#include "gl/state/value.h"

namespace tepui::gl {
namespace {

constexpr GLbitfield kReadWrite = GL_MAP_READ_BIT | GL_MAP_WRITE_BIT;
constexpr GLbitfield kLasting = GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
constexpr GLbitfield kNotForReading =
    GL_MAP_INVALIDATE_RANGE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT | GL_MAP_UNSYNCHRONIZED_BIT;

uint8_t* find_bytes(Stream& stream, Buffer& buffer, uint64_t offset, uint64_t length, GLbitfield access) {
    if (!(access & GL_MAP_WRITE_BIT))
        return const_cast<uint8_t*>(buffer.read(stream)) + offset;
    if (access & GL_MAP_INVALIDATE_BUFFER_BIT ||
        (access & GL_MAP_INVALIDATE_RANGE_BIT && length == buffer.size()))
        buffer.invalidate(stream);
    if (access & GL_MAP_UNSYNCHRONIZED_BIT)
        return buffer.modify_unsynchronized(stream, offset, length);
    return buffer.modify(stream, offset, length);
}

void* map(Context& context, Buffer& buffer, uint64_t offset, uint64_t length, GLbitfield access) {
    if (buffer.mapping.access)
        buffer.refuse_mapped();
    if (const GLbitfield missing = access & (kReadWrite | kLasting) &
                                   ~(buffer.storage_flags | (buffer.is_immutable ? 0 : kReadWrite)))
        invalid_operation("the storage of buffer %u does not allow the access 0x%x", buffer.name, missing);
    context.stream.submit_if_full();
    buffer.mapping = {find_bytes(context.stream, buffer, offset, length, access), offset, length, access};
    context.stream.invalidate(Dirty::VertexArrays);
    return buffer.mapping.pointer;
}

GLbitfield access_bits(const Context& context, GLenum access) {
    if (access < GL_READ_ONLY || access > GL_READ_WRITE ||
        (context.profile.is_es() && access != GL_WRITE_ONLY))
        invalid_enum("access", access);
    return access - GL_READ_ONLY + GL_MAP_READ_BIT;
}

// The three tokens are in the order of the two bits' values.
GLenum access_token(const Context& context, GLbitfield access) {
    if (access == 0)
        return context.profile.is_es() ? GL_WRITE_ONLY : GL_READ_WRITE;
    return GL_READ_ONLY + (access & kReadWrite) - GL_MAP_READ_BIT;
}

void* map_range(Context& context, Buffer& buffer, GLintptr offset, GLsizeiptr length, GLbitfield access) {
    buffer.check_range(offset, length);
    const GLbitfield lasting = context.profile.knows(GL_BUFFER_STORAGE_FLAGS) ? kLasting : 0;
    if (access & ~(kReadWrite | kNotForReading | GL_MAP_FLUSH_EXPLICIT_BIT | lasting))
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

BufferMapping& mapping_of(Buffer& buffer) {
    if (!buffer.mapping.access)
        invalid_operation("buffer %u is not mapped", buffer.name);
    return buffer.mapping;
}

// Memory is coherent, so there is only the call to check.
void flush_range(Buffer& buffer, GLintptr offset, GLsizeiptr length) {
    check_not_negative("the offset", offset);
    check_not_negative("the length", length);
    const BufferMapping& mapping = mapping_of(buffer);
    if (!(mapping.access & GL_MAP_FLUSH_EXPLICIT_BIT))
        invalid_operation("the buffer was mapped without GL_MAP_FLUSH_EXPLICIT_BIT");
    if (static_cast<uint64_t>(offset) + length > mapping.length)
        invalid_value("the range ends past the %ju bytes that are mapped", mapping.length);
}

GLboolean unmap(Buffer& buffer) {
    mapping_of(buffer) = {};
    return GL_TRUE;
}

// `buffer` finds it, since a wrong name is reported before a missing buffer.
template <typename Find>
Value parameter(const Context& context, Find buffer, GLenum name) {
    switch (context.profile.knows(name) ? name : GL_NONE) {
    case GL_BUFFER_SIZE: return buffer().size();
    case GL_BUFFER_USAGE: return buffer().usage;
    case GL_BUFFER_ACCESS: return access_token(context, buffer().mapping.access);
    case GL_BUFFER_MAPPED: return buffer().mapping.access != 0;
    case GL_BUFFER_ACCESS_FLAGS: return buffer().mapping.access;
    case GL_BUFFER_MAP_OFFSET: return buffer().mapping.offset;
    case GL_BUFFER_MAP_LENGTH: return buffer().mapping.length;
    case GL_BUFFER_IMMUTABLE_STORAGE: return buffer().is_immutable;
    case GL_BUFFER_STORAGE_FLAGS: return buffer().storage_flags;
    default: invalid_enum("buffer parameter", name);
    }
}

Value bound_parameter(Context& context, GLenum target, GLenum name) {
    return parameter(
        context, [&]() -> const Buffer& { return bound_buffer(context, target); }, name);
}

Value named_parameter(Context& context, GLuint buffer, GLenum name) {
    return parameter(
        context, [&]() -> const Buffer& { return named_buffer(context, buffer); }, name);
}

} // namespace

void* api::MapBuffer(Context& context, GLenum target, GLenum access) {
    const GLbitfield bits = access_bits(context, access);
    Buffer& buffer = bound_buffer(context, target);
    return map(context, buffer, 0, buffer.size(), bits);
}

void* api::MapNamedBuffer(Context& context, GLuint name, GLenum access) {
    const GLbitfield bits = access_bits(context, access);
    Buffer& buffer = named_buffer(context, name);
    return map(context, buffer, 0, buffer.size(), bits);
}

void* api::MapBufferRange(Context& context, GLenum target, GLintptr offset, GLsizeiptr length,
                          GLbitfield access) {
    return map_range(context, bound_buffer(context, target), offset, length, access);
}

void* api::MapNamedBufferRange(Context& context, GLuint name, GLintptr offset, GLsizeiptr length,
                               GLbitfield access) {
    return map_range(context, named_buffer(context, name), offset, length, access);
}

void api::FlushMappedBufferRange(Context& context, GLenum target, GLintptr offset, GLsizeiptr length) {
    flush_range(bound_buffer(context, target), offset, length);
}

void api::FlushMappedNamedBufferRange(Context& context, GLuint name, GLintptr offset, GLsizeiptr length) {
    flush_range(named_buffer(context, name), offset, length);
}

GLboolean api::UnmapBuffer(Context& context, GLenum target) {
    return unmap(bound_buffer(context, target));
}

GLboolean api::UnmapNamedBuffer(Context& context, GLuint name) {
    return unmap(named_buffer(context, name));
}

void api::GetBufferParameteriv(Context& context, GLenum target, GLenum name, GLint* values) {
    bound_parameter(context, target, name).store(values);
}

void api::GetNamedBufferParameteriv(Context& context, GLuint buffer, GLenum name, GLint* values) {
    named_parameter(context, buffer, name).store(values);
}

void api::GetBufferParameteri64v(Context& context, GLenum target, GLenum name, GLint64* values) {
    bound_parameter(context, target, name).store(values);
}

void api::GetNamedBufferParameteri64v(Context& context, GLuint buffer, GLenum name, GLint64* values) {
    named_parameter(context, buffer, name).store(values);
}

void api::GetBufferPointerv(Context& context, GLenum target, GLenum parameter, void** pointer) {
    one_of("buffer pointer", parameter, {GL_BUFFER_MAP_POINTER});
    store_result<void*>(pointer, bound_buffer(context, target).mapping.pointer);
}

void api::GetNamedBufferPointerv(Context& context, GLuint name, GLenum parameter, void** pointer) {
    one_of("buffer pointer", parameter, {GL_BUFFER_MAP_POINTER});
    store_result<void*>(pointer, named_buffer(context, name).mapping.pointer);
}

} // namespace tepui::gl
