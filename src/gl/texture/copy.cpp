#include "gl/context/context.h"
#include "gl/framebuffer/targets.h"
#include "gl/pixel/transfer.h"
#include "gl/texture/es_formats.h"
#include "gl/texture/specification.h"

// From the read framebuffer to a texture.
namespace tepui::gl {
namespace {

Image checked_source(Context& context, const Image& to) {
    Image from = image_to_read(context, to.base->aspects());
    if (context.profile.is_es())
        check_es_copy(context.profile, to, from);
    if (to.is_integer() != from.is_integer() || !can_encode(*to.kind))
        invalid_operation("%s cannot be copied to %s", token_name(from.internal_format).c_str(),
                          token_name(to.internal_format).c_str());
    return from;
}

void copy(Context& context, const Image& to, const hal::Offset3D& offset, const Image& from, GLint x, GLint y,
          const Size& size) {
    const InnerBox read = clip_to_image(from, {x, y}, size.checked());
    const InnerBox written =
        clip_to_image(to, {offset.x + read.skipped.x, offset.y + read.skipped.y, offset.z}, read.extent);
    const FormatInfo& format = describe(to.format);
    // What lies outside the framebuffer is undefined, and so may the blocks be that it cuts.
    if (written.is_empty() || written.offset.x % format.block_width || written.offset.y % format.block_height)
        return;
    copy_pixels(context, to, written.offset, from,
                {read.offset.x + written.skipped.x, read.offset.y + written.skipped.y}, written.extent);
}

void specify(Context& context, unsigned dimensions, GLenum token, GLint level, GLenum internal_format,
             GLint x, GLint y, const Size& size, GLint border) {
    const ImageTarget target = bound_image_target(context, token, dimensions);
    const InternalFormat* format = find_internal_format(context.profile, internal_format);
    if (!format || internal_format <= 4 || format->base == GL_STENCIL_INDEX ||
        (context.profile.is_es() && format->is_compressed()) ||
        (!context.profile.is_at_least(0, 30) && format->base != internal_format))
        invalid_enum("internal format", internal_format);
    const Image image = checked_image(context, target, level, *format, size, border);
    const Image from = checked_source(context, image);
    check_mutable(target.texture);
    copy(context, target.texture.define(context, *target.face, level, image), border_origin(target, image),
         from, x, y, size);
    image_changed(context, target, level);
}

void replace(Context& context, const ImageTarget& target, GLint level, const hal::Offset3D& offset, GLint x,
             GLint y, const Size& size) {
    check_complete(context, *context.read_framebuffer);
    const Image image = checked_subimage(context, target, level, offset, size);
    copy(context, image, offset, checked_source(context, image), x, y, size);
    image_changed(context, target, level);
}

} // namespace

void api::CopyTexImage1D(Context& context, GLenum target, GLint level, GLenum internal_format, GLint x,
                         GLint y, GLsizei width, GLint border) {
    specify(context, 1, target, level, internal_format, x, y, {width}, border);
}

void api::CopyTexImage2D(Context& context, GLenum target, GLint level, GLenum internal_format, GLint x,
                         GLint y, GLsizei width, GLsizei height, GLint border) {
    specify(context, 2, target, level, internal_format, x, y, {width, height}, border);
}

void api::CopyTexSubImage1D(Context& context, GLenum target, GLint level, GLint to_x, GLint x, GLint y,
                            GLsizei width) {
    replace(context, bound_image_target(context, target, 1), level, {to_x}, x, y, {width});
}

void api::CopyTexSubImage2D(Context& context, GLenum target, GLint level, GLint to_x, GLint to_y, GLint x,
                            GLint y, GLsizei width, GLsizei height) {
    replace(context, bound_image_target(context, target, 2), level, {to_x, to_y}, x, y, {width, height});
}

void api::CopyTexSubImage3D(Context& context, GLenum target, GLint level, GLint to_x, GLint to_y, GLint to_z,
                            GLint x, GLint y, GLsizei width, GLsizei height) {
    replace(context, bound_image_target(context, target, 3), level, {to_x, to_y, to_z}, x, y,
            {width, height});
}

void api::CopyTextureSubImage1D(Context& context, GLuint texture, GLint level, GLint to_x, GLint x, GLint y,
                                GLsizei width) {
    replace(context, named_image_target(context, texture, 1), level, {to_x}, x, y, {width});
}

void api::CopyTextureSubImage2D(Context& context, GLuint texture, GLint level, GLint to_x, GLint to_y,
                                GLint x, GLint y, GLsizei width, GLsizei height) {
    replace(context, named_image_target(context, texture, 2), level, {to_x, to_y}, x, y, {width, height});
}

void api::CopyTextureSubImage3D(Context& context, GLuint texture, GLint level, GLint to_x, GLint to_y,
                                GLint to_z, GLint x, GLint y, GLsizei width, GLsizei height) {
    replace(context, named_image_target(context, texture, 3), level, {to_x, to_y, to_z}, x, y,
            {width, height});
}

} // namespace tepui::gl
