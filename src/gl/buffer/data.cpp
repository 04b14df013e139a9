// The storage of buffers, and the commands that change or read it.

#include "gl/buffer/buffer.h"
#include "gl/buffer/memory_object.h"
#include "gl/context/context.h"

#include <cstring>

namespace tepui::gl {
namespace {

std::span<const uint8_t> as_bytes(const void* data, GLsizeiptr size) {
    return {static_cast<const uint8_t*>(data), data ? static_cast<size_t>(size) : 0};
}

void check_mutable(const Buffer& buffer) {
    if (buffer.is_immutable)
        invalid_operation("the storage of buffer %u is immutable", buffer.name);
}

void check_usage(const Context& context, GLenum usage) {
    if (usage < GL_STREAM_DRAW || usage > GL_DYNAMIC_COPY || !context.profile.knows(usage))
        invalid_enum("usage", usage);
}

// For AMD_pinned_memory.
void adopt_pages(Context& context, Buffer& buffer, GLsizeiptr size, const void* data) {
    Ref<hal::Memory> pages =
        data ? context.device->import_host_memory(const_cast<void*>(data), size) : nullptr;
    if (!pages)
        invalid_operation("the device cannot use the memory at %p", data);
    buffer.adopt(context.stream, std::move(pages));
}

void define(Context& context, Buffer& buffer, GLsizeiptr size, const void* data, bool is_adopted) {
    buffer.mapping = {};
    if (is_adopted) {
        adopt_pages(context, buffer, size, data);
    } else {
        buffer.allocate(context.stream, size);
        buffer.write(context.stream, 0, as_bytes(data, size));
    }
}

void set_data(Context& context, Buffer& buffer, GLsizeiptr size, const void* data, GLenum usage,
              bool is_adopted = false) {
    check_not_negative("the size", size);
    check_mutable(buffer);
    define(context, buffer, size, data, is_adopted);
    buffer.usage = usage;
    buffer.storage_flags = kMutableStorageFlags;
}

void set_storage(Context& context, Buffer& buffer, GLsizeiptr size, const void* data, GLbitfield flags,
                 bool is_adopted = false) {
    if (size <= 0)
        invalid_value("the size is %jd, and must be above zero", size);
    if (flags & ~(kMutableStorageFlags | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT | GL_CLIENT_STORAGE_BIT))
        invalid_value("the flags 0x%x have unknown bits", flags);
    if (flags & GL_MAP_PERSISTENT_BIT && !(flags & (GL_MAP_READ_BIT | GL_MAP_WRITE_BIT)))
        invalid_value("GL_MAP_PERSISTENT_BIT needs GL_MAP_READ_BIT or GL_MAP_WRITE_BIT");
    if (flags & GL_MAP_COHERENT_BIT && !(flags & GL_MAP_PERSISTENT_BIT))
        invalid_value("GL_MAP_COHERENT_BIT needs GL_MAP_PERSISTENT_BIT");
    check_mutable(buffer);
    define(context, buffer, size, data, is_adopted);
    buffer.usage = GL_DYNAMIC_DRAW;
    buffer.storage_flags = flags;
    buffer.is_immutable = true;
}

void set_imported_storage(Context& context, Buffer& buffer, GLsizeiptr size, const ImportedMemory& place) {
    check_not_negative("the size", size);
    place.check_room(size);
    set_storage(context, buffer, size, place.memory->map() + place.offset, 0, true);
    buffer.storage()->memory->hold(place.memory);
}

void set_sub_data(Context& context, Buffer& buffer, GLintptr offset, GLsizeiptr size, const void* data) {
    buffer.check_access(offset, size);
    if (buffer.is_immutable && !(buffer.storage_flags & GL_DYNAMIC_STORAGE_BIT))
        invalid_operation("buffer %u was made without GL_DYNAMIC_STORAGE_BIT", buffer.name);
    buffer.write(context.stream, offset, as_bytes(data, size));
}

void get_sub_data(Context& context, Buffer& buffer, GLintptr offset, GLsizeiptr size, void* data) {
    buffer.check_range(offset, size);
    buffer.check_unmapped();
    if (data && size)
        std::memcpy(data, buffer.read(context.stream) + offset, size);
}

void copy(Context& context, Buffer& from, Buffer& to, GLintptr read_offset, GLintptr write_offset,
          GLsizeiptr size) {
    from.check_unmapped();
    to.check_unmapped();
    from.check_range(read_offset, size);
    to.check_range(write_offset, size);
    if (&from == &to && std::abs(read_offset - write_offset) < size)
        invalid_value("the ranges overlap");
    to.copy(context.stream, write_offset, from, read_offset, size);
}

Buffer& buffer_to_invalidate(Context& context, GLuint name) {
    Buffer* buffer = context.shared->buffers.find(name);
    if (!buffer)
        invalid_value("%u is not the name of a buffer", name);
    return *buffer;
}

} // namespace

void api::BufferData(Context& context, GLenum target, GLsizeiptr size, const void* data, GLenum usage) {
    check_usage(context, usage);
    check_not_negative("the size", size);
    set_data(context, bound_buffer(context, target), size, data, usage,
             target == GL_EXTERNAL_VIRTUAL_MEMORY_BUFFER_AMD);
}

void api::NamedBufferData(Context& context, GLuint name, GLsizeiptr size, const void* data, GLenum usage) {
    check_usage(context, usage);
    set_data(context, named_buffer(context, name), size, data, usage);
}

void api::BufferStorage(Context& context, GLenum target, GLsizeiptr size, const void* data,
                        GLbitfield flags) {
    set_storage(context, bound_buffer(context, target), size, data, flags,
                target == GL_EXTERNAL_VIRTUAL_MEMORY_BUFFER_AMD);
}

void api::BufferStorageMemEXT(Context& context, GLenum target, GLsizeiptr size, GLuint memory,
                              GLuint64 offset) {
    const ImportedMemory place = imported_memory(context, memory, offset);
    set_imported_storage(context, bound_buffer(context, target), size, place);
}

void api::NamedBufferStorageMemEXT(Context& context, GLuint name, GLsizeiptr size, GLuint memory,
                                   GLuint64 offset) {
    const ImportedMemory place = imported_memory(context, memory, offset);
    set_imported_storage(context, named_buffer(context, name), size, place);
}

void api::NamedBufferStorage(Context& context, GLuint name, GLsizeiptr size, const void* data,
                             GLbitfield flags) {
    set_storage(context, named_buffer(context, name), size, data, flags);
}

void api::BufferSubData(Context& context, GLenum target, GLintptr offset, GLsizeiptr size, const void* data) {
    set_sub_data(context, bound_buffer(context, target), offset, size, data);
}

void api::NamedBufferSubData(Context& context, GLuint name, GLintptr offset, GLsizeiptr size,
                             const void* data) {
    set_sub_data(context, named_buffer(context, name), offset, size, data);
}

void api::GetBufferSubData(Context& context, GLenum target, GLintptr offset, GLsizeiptr size, void* data) {
    get_sub_data(context, bound_buffer(context, target), offset, size, data);
}

void api::GetNamedBufferSubData(Context& context, GLuint name, GLintptr offset, GLsizeiptr size, void* data) {
    get_sub_data(context, named_buffer(context, name), offset, size, data);
}

void api::CopyBufferSubData(Context& context, GLenum read_target, GLenum write_target, GLintptr read_offset,
                            GLintptr write_offset, GLsizeiptr size) {
    copy(context, bound_buffer(context, read_target), bound_buffer(context, write_target), read_offset,
         write_offset, size);
}

void api::CopyNamedBufferSubData(Context& context, GLuint from, GLuint to, GLintptr read_offset,
                                 GLintptr write_offset, GLsizeiptr size) {
    copy(context, named_buffer(context, from), named_buffer(context, to), read_offset, write_offset, size);
}

void api::InvalidateBufferSubData(Context& context, GLuint name, GLintptr offset, GLsizeiptr length) {
    Buffer& buffer = buffer_to_invalidate(context, name);
    buffer.check_access(offset, length);
    if (static_cast<uint64_t>(length) == buffer.size())
        buffer.invalidate(context.stream);
}

void api::InvalidateBufferData(Context& context, GLuint name) {
    InvalidateBufferSubData(context, name, 0,
                            static_cast<GLsizeiptr>(buffer_to_invalidate(context, name).size()));
}

} // namespace tepui::gl
