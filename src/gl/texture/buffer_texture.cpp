#include "gl/texture/buffer_texture.h"

#include "gl/context/objects.h"
#include "gl/pixel/client_format.h"

namespace tepui::gl {
namespace {

Texture& buffer_texture(Texture& texture, GLenum error) {
    if (texture.target != TextureTarget::Buffer)
        fail(error, "a %s has no buffer", token_name(texture.info().token).c_str());
    return texture;
}

Texture& bound(Context& context, GLenum target) {
    return buffer_texture(bound_texture(context, target), GL_INVALID_ENUM);
}

Texture& named(const Context& context, GLuint texture) {
    return buffer_texture(named_texture(context, texture), GL_INVALID_OPERATION);
}

TexelBuffer whole_buffer(const Context& context, GLenum token, GLuint buffer) {
    const InternalFormat* format = find_texel_buffer_format(context.profile, token);
    if (!format)
        invalid_enum("format for a buffer texture", token);
    return {buffer ? &existing_object(context.shared->buffers, buffer, "buffer") : nullptr, format};
}

TexelBuffer part_of_buffer(const Context& context, GLenum format, GLuint buffer, GLintptr offset,
                           GLsizeiptr size) {
    TexelBuffer texels = whole_buffer(context, format, buffer);
    if (!texels.buffer)
        return texels;
    texels.buffer->check_range(offset, size);
    if (size == 0 || offset % context.capabilities.buffer_alignment)
        invalid_value("the size is zero, or the offset is no multiple of %u",
                      context.capabilities.buffer_alignment);
    texels.offset = offset;
    texels.size = size;
    return texels;
}

void attach(Context& context, Texture& texture, const TexelBuffer& texels) {
    texture.texels = texels;
    texture.invalidate(context);
}

} // namespace

const InternalFormat* find_texel_buffer_format(const Profile& profile, GLenum token) {
    const InternalFormat* format = find_internal_format(profile, token);
    if (!format || !format->is(FormatTrait::TexelBuffer) ||
        (profile.is_es() && base_format(format->base).is_legacy()))
        return nullptr;
    return format;
}

Image describe_texels(const InternalFormat& format, uint32_t count) {
    const BaseFormat& base = base_format(format.base);
    return {.internal_format = format.token,
            .kind = &format,
            .base = &base,
            .format = vector_format(describe(format.storage).color[0], base.component_count()),
            .extent = {count}};
}

Image describe_texels(const Context& context, const TexelBuffer& texels) {
    const GLenum initial = context.profile.is_compatibility() ? GL_LUMINANCE8 : GL_R8;
    const InternalFormat& format = texels.format ? *texels.format : internal_format(initial);
    if (!texels.buffer)
        return {.internal_format = format.token};
    const uint64_t count = texels.buffer->range(texels.offset, texels.size).size / format.texel_bytes();
    return describe_texels(format, std::min<uint64_t>(count, context.capabilities.max_texel_buffer_elements));
}

void api::TexBuffer(Context& context, GLenum target, GLenum format, GLuint buffer) {
    Texture& texture = bound(context, target);
    attach(context, texture, whole_buffer(context, format, buffer));
}

void api::TexBufferRange(Context& context, GLenum target, GLenum format, GLuint buffer, GLintptr offset,
                         GLsizeiptr size) {
    Texture& texture = bound(context, target);
    attach(context, texture, part_of_buffer(context, format, buffer, offset, size));
}

void api::TextureBuffer(Context& context, GLuint name, GLenum format, GLuint buffer) {
    Texture& texture = named(context, name);
    attach(context, texture, whole_buffer(context, format, buffer));
}

void api::TextureBufferRange(Context& context, GLuint name, GLenum format, GLuint buffer, GLintptr offset,
                             GLsizeiptr size) {
    Texture& texture = named(context, name);
    attach(context, texture, part_of_buffer(context, format, buffer, offset, size));
}

} // namespace tepui::gl
