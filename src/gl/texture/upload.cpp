#include "gl/context/context.h"
#include "gl/pixel/transfer.h"
#include "gl/texture/specification.h"

namespace tepui::gl {
namespace {

// In ES, the pixels must have the texture's components, and their type decides an unsized texture's format.
const InternalFormat& effective_format(const Context& context, GLenum token, const ClientFormat& client) {
    const InternalFormat* named = token == GL_BGRA ? nullptr : &texture_format(context, token);
    const InternalFormat* implied = find_effective_format(context.profile, client.format, client.type);
    if (!implied || (named ? named->base : token) != client.format || (named && named->is_compressed())) {
        invalid_operation("%s cannot be given as %s and %s", token_name(token).c_str(),
                          token_name(client.format).c_str(), token_name(client.type).c_str());
    }
    return token == client.format ? *implied : *named;
}

void check_same_kind(const Image& image, const ClientFormat& client) {
    if (client.format == GL_STENCIL_INDEX)
        invalid_operation("no texture holds stencil alone");
    if (image.base->has_depth() != client.aspects().has(hal::Aspect::Depth)) {
        invalid_operation("%s does not go with the image's %s", token_name(client.format).c_str(),
                          token_name(image.internal_format).c_str());
    }
}

void store(Context& context, const Image& image, const hal::Offset3D& offset, const ClientPixels& pixels) {
    const InnerBox box = clip_to_image(image, offset, pixels.extent);
    if (pixels.data && !box.is_empty())
        upload(context, image, box.offset, pixels.part(box.skipped, box.extent));
}

void specify(Context& context, unsigned dimensions, GLenum token, GLint level, GLenum internal_format,
             const Size& size, GLint border, GLenum format, GLenum type, const void* data) {
    const ImageTarget target = bound_image_target(context, token, dimensions, true);
    const ClientFormat client = client_format(context.profile, format, type);
    const bool is_es = context.profile.is_es();
    const InternalFormat& internal =
        is_es ? effective_format(context, internal_format, client) : texture_format(context, internal_format);
    Image image = checked_image(context, target, level, internal, size, border);
    if (image.is_defined())
        check_same_kind(image, client);
    if (target.is_proxy)
        return target.texture.describe_image(0, level, image);
    if (is_es)
        image.internal_format = internal_format;
    const ClientPixels pixels = pixels_to_unpack(context, client, size.checked(), dimensions, data);
    store(context, target.texture.define(context, target.face, level, image), border_origin(target, image),
          pixels);
    image_changed(context, target, level);
}

void replace(Context& context, unsigned dimensions, GLenum token, GLint level, const hal::Offset3D& offset,
             const Size& size, GLenum format, GLenum type, const void* data) {
    const ImageTarget target = bound_image_target(context, token, dimensions);
    const ClientFormat client = client_format(context.profile, format, type);
    const Image& image = checked_subimage(context, target, level, offset, size);
    check_same_kind(image, client);
    if (context.profile.is_es())
        effective_format(context, image.internal_format, client);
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
    replace(context, 1, target, level, {x}, {width}, format, type, data);
}

void api::TexSubImage2D(Context& context, GLenum target, GLint level, GLint x, GLint y, GLsizei width,
                        GLsizei height, GLenum format, GLenum type, const void* data) {
    replace(context, 2, target, level, {x, y}, {width, height}, format, type, data);
}

void api::TexSubImage3D(Context& context, GLenum target, GLint level, GLint x, GLint y, GLint z,
                        GLsizei width, GLsizei height, GLsizei depth, GLenum format, GLenum type,
                        const void* data) {
    replace(context, 3, target, level, {x, y, z}, {width, height, depth}, format, type, data);
}

void api::GetTexImage(Context& context, GLenum token, GLint level, GLenum format, GLenum type, void* data) {
    const ImageTarget target = bound_image_target(context, token, 0);
    check_level(context, target.texture.target, level);
    const ClientFormat client = client_format(context.profile, format, type);
    if (format == GL_COLOR_INDEX || format == GL_STENCIL_INDEX)
        invalid_enum("format for a texture", format);
    const Image& image = target.texture.image(target.face, level);
    if (!image.storage)
        return;
    check_same_kind(image, client);
    if (!image.base->aspects().has_all(client.aspects()))
        invalid_operation("the image has no stencil");
    const hal::Offset3D origin = border_origin(target, image);
    const hal::Extent3D extent{image.extent.width - 2 * origin.x, image.extent.height - 2 * origin.y,
                               image.extent.depth - 2 * origin.z};
    const ClientPixels pixels =
        pixels_to_pack(context, client, extent, describe(target.texture.target).dimensions, data);
    if (pixels.data)
        download(context, image, {}, pixels.part({-origin.x, -origin.y, -origin.z}, image.extent),
                 Download::Texels);
}

} // namespace tepui::gl
