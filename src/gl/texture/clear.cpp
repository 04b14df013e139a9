#include "format/convert.h"
#include "gl/command/stream.h"
#include "gl/context/context.h"
#include "gl/pixel/transfer.h"
#include "gl/texture/buffer_texture.h"
#include "gl/texture/specification.h"

namespace tepui::gl {
namespace {

ImageTarget texture_to_clear(const Context& context, GLuint name, GLint level) {
    Texture& texture = named_texture(context, name);
    if (texture.info().dimensions == 0)
        invalid_operation("a %s cannot be cleared", token_name(texture.info().token).c_str());
    check_level(context, texture.target, level);
    if (!texture.whole_level(level).is_defined())
        invalid_operation("level %d has no image, or faces that differ", level);
    return {texture};
}

// In the storage's format, which a view's need not be.
hal::ClearValue clear_value(const Image& image, const ClientFormat& client, const void* data) {
    const Texel texel = convert_pixel(image, client, data);
    const Format format = image.storage->image->desc().format;
    if (image.base->is_color())
        return {unpack_color(format, texel.data())};
    return {.depth = image.base->has_depth() ? unpack_depth(format, texel.data()) : 0,
            .stencil = unpack_stencil(format, texel.data())};
}

void clear(Context& context, const ImageTarget& target, GLint level, const hal::Offset3D& offset,
           const Size& size, GLenum format, GLenum type, const void* data) {
    const Image image = target.image(level);
    const ClientFormat client = client_format(context.profile, format, type);
    if (image.is_compressed() || image.base->aspects() != client.aspects())
        invalid_operation("%s cannot be cleared with %s", token_name(image.internal_format).c_str(),
                          token_name(format).c_str());
    check_same_kind(*image.kind, client);
    const hal::Extent3D extent = size.checked();
    check_inside(image, border_origin(target, image), offset, size, GL_INVALID_OPERATION);
    const InnerBox box = clip_to_image(image, offset, extent);
    if (box.is_empty())
        return;
    context.stream.transfer(*image.storage, nullptr)
        .clear_image(image.region(box.offset, box.extent, image.base->aspects()),
                     clear_value(image, client, data));
    context.stream.submit_if_full();
}

// Nothing is gained by forgetting a texture's contents, so invalidation only checks its arguments.
ImageTarget texture_to_invalidate(const Context& context, GLuint name, GLint level) {
    Texture* texture = context.shared->textures.find(name);
    if (!texture)
        invalid_value("%u is no texture", name);
    check_level(context, texture->target, level);
    return {*texture};
}

} // namespace

void api::ClearTexImage(Context& context, GLuint texture, GLint level, GLenum format, GLenum type,
                        const void* data) {
    const ImageTarget target = texture_to_clear(context, texture, level);
    const Image image = target.image(level);
    clear(context, target, level, border_origin(target, image), size_with_border(target, image), format, type,
          data);
}

void api::ClearTexSubImage(Context& context, GLuint texture, GLint level, GLint x, GLint y, GLint z,
                           GLsizei width, GLsizei height, GLsizei depth, GLenum format, GLenum type,
                           const void* data) {
    clear(context, texture_to_clear(context, texture, level), level, {x, y, z}, {width, height, depth},
          format, type, data);
}

void api::InvalidateTexImage(Context& context, GLuint texture, GLint level) {
    texture_to_invalidate(context, texture, level);
}

void api::InvalidateTexSubImage(Context& context, GLuint texture, GLint level, GLint x, GLint y, GLint z,
                                GLsizei width, GLsizei height, GLsizei depth) {
    const ImageTarget target = texture_to_invalidate(context, texture, level);
    const Image image = target.texture.target == TextureTarget::Buffer
                            ? describe_texels(context, target.texture.texels)
                            : target.image(level);
    const Size size{width, height, depth};
    size.checked();
    check_inside(image, border_origin(target, image), {x, y, z}, size);
}

} // namespace tepui::gl
