#include "gl/context/context.h"
#include "gl/framebuffer/targets.h"
#include "gl/pixel/transfer.h"
#include "gl/texture/specification.h"

namespace tepui::gl {
namespace {

// ES cannot make up a component that the framebuffer lacks.
void check_es_components(const Image& to, const Image& from) {
    const auto color_count = [](const BaseFormat& base) {
        return !base.is_rgba() || base.token == GL_RED ? 1 : base.token == GL_RG ? 2 : 3;
    };
    if (to.is_compressed || !to.base->is_color() || (to.base->has_alpha() && !from.base->has_alpha()) ||
        color_count(*to.base) > color_count(*from.base)) {
        invalid_operation("%s cannot be copied to %s", token_name(from.base->token).c_str(),
                          token_name(to.internal_format).c_str());
    }
}

Image checked_source(Context& context, const Image& to) {
    const Image from = image_to_read(context, to.base->aspects());
    if (context.profile.is_es())
        check_es_components(to, from);
    return from;
}

void copy(Context& context, const Image& to, const hal::Offset3D& offset, const Image& from, GLint x, GLint y,
          const Size& size) {
    const InnerBox read = clip_to_image(from, {x, y}, size.checked());
    const InnerBox written =
        clip_to_image(to, {offset.x + read.skipped.x, offset.y + read.skipped.y, offset.z}, read.extent);
    if (written.is_empty())
        return;
    copy_pixels(context, to, written.offset, from,
                {read.offset.x + written.skipped.x, read.offset.y + written.skipped.y}, written.extent);
}

void specify(Context& context, unsigned dimensions, GLenum token, GLint level, GLenum internal_format,
             GLint x, GLint y, const Size& size, GLint border) {
    const ImageTarget target = bound_image_target(context, token, dimensions);
    const InternalFormat* format = find_internal_format(context.profile, internal_format);
    if (!format || internal_format <= 4 || format->base == GL_STENCIL_INDEX ||
        (context.profile.is_es() && format->base != internal_format))
        invalid_enum("internal format", internal_format);
    const Image image = checked_image(context, target, level, *format, size, border);
    const Image from = checked_source(context, image);
    copy(context, target.texture.define(context, target.face, level, image), border_origin(target, image),
         from, x, y, size);
    image_changed(context, target, level);
}

void replace(Context& context, unsigned dimensions, GLenum token, GLint level, const hal::Offset3D& offset,
             GLint x, GLint y, const Size& size) {
    const ImageTarget target = bound_image_target(context, token, dimensions);
    check_complete(context, *context.read_framebuffer);
    const Image& image = checked_subimage(context, target, level, offset, size);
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

void api::CopyTexSubImage1D(Context& context, GLenum target, GLint level, GLint offset, GLint x, GLint y,
                            GLsizei width) {
    replace(context, 1, target, level, {offset}, x, y, {width});
}

void api::CopyTexSubImage2D(Context& context, GLenum target, GLint level, GLint offset_x, GLint offset_y,
                            GLint x, GLint y, GLsizei width, GLsizei height) {
    replace(context, 2, target, level, {offset_x, offset_y}, x, y, {width, height});
}

void api::CopyTexSubImage3D(Context& context, GLenum target, GLint level, GLint offset_x, GLint offset_y,
                            GLint offset_z, GLint x, GLint y, GLsizei width, GLsizei height) {
    replace(context, 3, target, level, {offset_x, offset_y, offset_z}, x, y, {width, height});
}

} // namespace tepui::gl
