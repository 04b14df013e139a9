#include "gl/buffer/buffer.h"
#include "gl/command/stream.h"
#include "gl/context/context.h"
#include "gl/pixel/transfer.h"
#include "gl/texture/buffer_texture.h"
#include "gl/texture/specification.h"

#include <cstring>

namespace tepui::gl {
namespace {

// Here a wrong format or type is a wrong value.
ClientFormat checked_format(const Context& context, GLenum format, GLenum type) try {
    const ClientFormat client = client_format(context.profile, format, type);
    if (client.aspects() != hal::Aspect::Color || format == GL_COLOR_INDEX)
        invalid_enum("colour format", format);
    return client;
} catch (const Error& error) {
    throw Error{GL_INVALID_VALUE, error.message};
}

// So is a target that has no buffer.
Buffer& buffer_to_clear(Context& context, GLenum target) try {
    return bound_buffer(context, target);
} catch (const Error& error) {
    throw Error{error.code == GL_INVALID_ENUM ? error.code : GL_INVALID_VALUE, error.message};
}

void clear(Context& context, Buffer& buffer, GLenum token, GLintptr offset, GLsizeiptr size, GLenum format,
           GLenum type, const void* data) {
    buffer.check_access(offset, size);
    const InternalFormat* stored = find_texel_buffer_format(context.profile, token);
    if (!stored)
        invalid_enum("format for a buffer", token);
    const ClientFormat client = checked_format(context, format, type);
    check_same_kind(*stored, client);
    const Image texels = describe_texels(*stored, 1);
    const uint32_t texel_size = describe(texels.format).block_bytes;
    if (offset % texel_size || size % texel_size)
        invalid_value("the offset and the size must be multiples of the %u bytes of a texel", texel_size);
    if (size == 0)
        return;
    const Texel texel = convert_pixel(texels, client, data);
    if (static_cast<uint64_t>(size) == buffer.size())
        buffer.invalidate(context.stream);
    uint8_t* bytes = buffer.modify(context.stream, offset, size);
    std::memcpy(bytes, texel.data(), texel_size);
    for (GLsizeiptr filled = texel_size; filled < size; filled *= 2)
        std::memcpy(bytes + filled, bytes, std::min(filled, size - filled));
    context.stream.submit_if_full();
}

} // namespace

void api::ClearBufferSubData(Context& context, GLenum target, GLenum internal_format, GLintptr offset,
                             GLsizeiptr size, GLenum format, GLenum type, const void* data) {
    clear(context, buffer_to_clear(context, target), internal_format, offset, size, format, type, data);
}

void api::ClearBufferData(Context& context, GLenum target, GLenum internal_format, GLenum format, GLenum type,
                          const void* data) {
    Buffer& buffer = buffer_to_clear(context, target);
    clear(context, buffer, internal_format, 0, static_cast<GLsizeiptr>(buffer.size()), format, type, data);
}

void api::ClearNamedBufferSubData(Context& context, GLuint name, GLenum internal_format, GLintptr offset,
                                  GLsizeiptr size, GLenum format, GLenum type, const void* data) {
    clear(context, named_buffer(context, name), internal_format, offset, size, format, type, data);
}

void api::ClearNamedBufferData(Context& context, GLuint name, GLenum internal_format, GLenum format,
                               GLenum type, const void* data) {
    Buffer& buffer = named_buffer(context, name);
    clear(context, buffer, internal_format, 0, static_cast<GLsizeiptr>(buffer.size()), format, type, data);
}

} // namespace tepui::gl
