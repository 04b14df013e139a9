#include "gl/context/context.h"
#include "gl/es1/paletted_texture.h"
#include "gl/pixel/transfer.h"
#include "gl/texture/es_formats.h"
#include "gl/texture/specification.h"

namespace tepui::gl {
namespace {

void check_pixels(const InternalFormat& format, const ClientFormat& client) {
    check_same_kind(format, client);
    if (!can_encode(format))
        invalid_operation("texels cannot be compressed to %s", token_name(format.token).c_str());
}

void store(Context& context, const Image& image, const hal::Offset3D& offset, const ClientPixels& pixels) {
    const InnerBox box = clip_to_image(image, offset, pixels.extent);
    if (pixels.data && !box.is_empty())
        upload(context, image, box.offset, pixels.part(box.skipped, box.extent));
}

void specify(Context& context, unsigned dimensions, GLenum token, GLint level, GLenum internal_format,
             const Size& size, GLint border, GLenum format, GLenum type, const void* data) {
    const ImageTarget target = bound_image_target(context, token, dimensions, true);
    if (is_paletted_format(context, internal_format))
        invalid_operation("a paletted image comes only through glCompressedTexImage2D");
    const InternalFormat& named = texture_format(context, internal_format);
    if (context.profile.is_es() && !can_encode(named))
        invalid_value("%s is only for compressed pixels", token_name(internal_format).c_str());
    const ClientFormat client = client_format(context.profile, format, type);
    const InternalFormat& kind =
        context.profile.is_es() ? es_texture_format(context.profile, named, client) : named;
    Image image = checked_image(context, target, level, kind, size, border);
    check_pixels(kind, client);
    if (target.is_proxy)
        return target.texture.describe_image(0, level, image);
    check_mutable(target.texture);
    image.internal_format = reported_format(named);
    const ClientPixels pixels = pixels_to_unpack(context, client, size.checked(), dimensions, data);
    store(context, target.texture.define(context, *target.face, level, image), border_origin(target, image),
          pixels);
    image_changed(context, target, level);
}

void replace(Context& context, unsigned dimensions, const ImageTarget& target, GLint level,
             const hal::Offset3D& offset, const Size& size, GLenum format, GLenum type, const void* data) {
    const ClientFormat client = client_format(context.profile, format, type);
    const Image image = checked_subimage(context, target, level, offset, size);
    check_pixels(*image.kind, client);
    if (context.profile.is_es())
        es_texture_format(context.profile, internal_format(image.internal_format), client);
    store(context, image, offset, pixels_to_unpack(context, client, size.checked(), dimensions, data));
    image_changed(context, target, level);
}

} // namespace

void api::TexImage1D(Context& context, GLenum target, GLint level, GLint internal_format, GLsizei width,
                     GLint border, GLenum format, GLenum type, const void* data) {
    specify(context, 1, target, level, internal_format, {width}, border, format, type, data);
}

void api::TexImage2D(Context& context, GLenum target, GLint level, GLint internal_format, GLsizei width,
                     GLsizei height, GLint border, GLenum format, GLenum type, const void* data) {
    specify(context, 2, target, level, internal_format, {width, height}, border, format, type, data);
}

void api::TexImage3D(Context& context, GLenum target, GLint level, GLint internal_format, GLsizei width,
                     GLsizei height, GLsizei depth, GLint border, GLenum format, GLenum type,
                     const void* data) {
    specify(context, 3, target, level, internal_format, {width, height, depth}, border, format, type, data);
}

void api::TexSubImage1D(Context& context, GLenum target, GLint level, GLint x, GLsizei width, GLenum format,
                        GLenum type, const void* data) {
    replace(context, 1, bound_image_target(context, target, 1), level, {x}, {width}, format, type, data);
}

void api::TexSubImage2D(Context& context, GLenum target, GLint level, GLint x, GLint y, GLsizei width,
                        GLsizei height, GLenum format, GLenum type, const void* data) {
    replace(context, 2, bound_image_target(context, target, 2), level, {x, y}, {width, height}, format, type,
            data);
}

void api::TexSubImage3D(Context& context, GLenum target, GLint level, GLint x, GLint y, GLint z,
                        GLsizei width, GLsizei height, GLsizei depth, GLenum format, GLenum type,
                        const void* data) {
    replace(context, 3, bound_image_target(context, target, 3), level, {x, y, z}, {width, height, depth},
            format, type, data);
}

void api::TextureSubImage1D(Context& context, GLuint texture, GLint level, GLint x, GLsizei width,
                            GLenum format, GLenum type, const void* data) {
    replace(context, 1, named_image_target(context, texture, 1), level, {x}, {width}, format, type, data);
}

void api::TextureSubImage2D(Context& context, GLuint texture, GLint level, GLint x, GLint y, GLsizei width,
                            GLsizei height, GLenum format, GLenum type, const void* data) {
    replace(context, 2, named_image_target(context, texture, 2), level, {x, y}, {width, height}, format, type,
            data);
}

void api::TextureSubImage3D(Context& context, GLuint texture, GLint level, GLint x, GLint y, GLint z,
                            GLsizei width, GLsizei height, GLsizei depth, GLenum format, GLenum type,
                            const void* data) {
    replace(context, 3, named_image_target(context, texture, 3), level, {x, y, z}, {width, height, depth},
            format, type, data);
}

} // namespace tepui::gl
