#include "gl/context/context.h"
#include "gl/es1/paletted_texture.h"
#include "gl/pixel/transfer.h"
#include "gl/texture/specification.h"

namespace tepui::gl {
namespace {

const InternalFormat& compressed_format(const Context& context, const ImageTarget& target, GLenum token) {
    const InternalFormat* format = find_internal_format(context.profile, token);
    if (!format || !format->is_compressed())
        invalid_enum("compressed format", token);
    const TargetInfo& info = target.texture.info();
    if (target.face && (!info.has_mipmaps() || info.dimensions == 1))
        invalid_enum("target for compressed images", info.token);
    if (!target_takes(context.profile, target.texture.target, *format))
        invalid_operation("a %s cannot hold %s", token_name(info.token).c_str(), token_name(token).c_str());
    return *format;
}

ClientBlocks checked_blocks(Context& context, const InternalFormat& format, const Size& texels,
                            unsigned dimensions, GLsizei size, const void* data) {
    const uint64_t expected = compressed_bytes(format, texels.checked());
    const bool has_gaps = context.unpack.block_size != 0;
    if (size < 0 || (static_cast<uint64_t>(size) != expected && !has_gaps))
        invalid_value("the size is %d, and %d x %d x %d texels take %ju bytes", size, texels.width,
                      texels.height, texels.depth, expected);
    return blocks_to_unpack(context, format.storage, texels.checked(), dimensions, data);
}

void specify(Context& context, unsigned dimensions, GLenum token, GLint level, GLenum internal_format,
             const Size& texels, GLint border, GLsizei size, const void* data) {
    const ImageTarget target = bound_image_target(context, token, dimensions, true);
    const InternalFormat& format = compressed_format(context, target, internal_format);
    const Image image = checked_image(context, target, level, format, texels, border);
    if (target.is_proxy)
        return target.texture.describe_image(0, level, image);
    const ClientBlocks blocks = checked_blocks(context, format, texels, dimensions, size, data);
    check_mutable(target.texture);
    upload(context, target.texture.define(context, *target.face, level, image), {}, blocks);
    image_changed(context, target, level);
}

void replace(Context& context, unsigned dimensions, const ImageTarget& target, GLint level,
             const hal::Offset3D& offset, const Size& texels, GLenum internal_format, GLsizei size,
             const void* data) {
    const InternalFormat& format = compressed_format(context, target, internal_format);
    const Image image = checked_subimage(context, target, level, offset, texels);
    if (internal_format != image.internal_format || internal_format == GL_ETC1_RGB8_OES)
        invalid_operation("the image has another format, or one that can only be replaced whole");
    upload(context, image, offset, checked_blocks(context, format, texels, dimensions, size, data));
    image_changed(context, target, level);
}

} // namespace

void api::CompressedTexImage1D(Context& context, GLenum target, GLint level, GLenum format, GLsizei width,
                               GLint border, GLsizei size, const void* data) {
    specify(context, 1, target, level, format, {width}, border, size, data);
}

void api::CompressedTexImage2D(Context& context, GLenum target, GLint level, GLenum format, GLsizei width,
                               GLsizei height, GLint border, GLsizei size, const void* data) {
    if (is_paletted_format(context, format))
        return define_paletted_images(context, target, level, format, width, height, border, size, data);
    specify(context, 2, target, level, format, {width, height}, border, size, data);
}

void api::CompressedTexImage3D(Context& context, GLenum target, GLint level, GLenum format, GLsizei width,
                               GLsizei height, GLsizei depth, GLint border, GLsizei size, const void* data) {
    specify(context, 3, target, level, format, {width, height, depth}, border, size, data);
}

void api::CompressedTexSubImage1D(Context& context, GLenum target, GLint level, GLint x, GLsizei width,
                                  GLenum format, GLsizei size, const void* data) {
    replace(context, 1, bound_image_target(context, target, 1), level, {x}, {width}, format, size, data);
}

void api::CompressedTexSubImage2D(Context& context, GLenum target, GLint level, GLint x, GLint y,
                                  GLsizei width, GLsizei height, GLenum format, GLsizei size,
                                  const void* data) {
    replace(context, 2, bound_image_target(context, target, 2), level, {x, y}, {width, height}, format, size,
            data);
}

void api::CompressedTexSubImage3D(Context& context, GLenum target, GLint level, GLint x, GLint y, GLint z,
                                  GLsizei width, GLsizei height, GLsizei depth, GLenum format, GLsizei size,
                                  const void* data) {
    replace(context, 3, bound_image_target(context, target, 3), level, {x, y, z}, {width, height, depth},
            format, size, data);
}

void api::CompressedTextureSubImage1D(Context& context, GLuint texture, GLint level, GLint x, GLsizei width,
                                      GLenum format, GLsizei size, const void* data) {
    replace(context, 1, named_image_target(context, texture, 1), level, {x}, {width}, format, size, data);
}

void api::CompressedTextureSubImage2D(Context& context, GLuint texture, GLint level, GLint x, GLint y,
                                      GLsizei width, GLsizei height, GLenum format, GLsizei size,
                                      const void* data) {
    replace(context, 2, named_image_target(context, texture, 2), level, {x, y}, {width, height}, format, size,
            data);
}

void api::CompressedTextureSubImage3D(Context& context, GLuint texture, GLint level, GLint x, GLint y,
                                      GLint z, GLsizei width, GLsizei height, GLsizei depth, GLenum format,
                                      GLsizei size, const void* data) {
    replace(context, 3, named_image_target(context, texture, 3), level, {x, y, z}, {width, height, depth},
            format, size, data);
}

} // namespace tepui::gl
