#include "gl/context/context.h"
#include "gl/framebuffer/targets.h"
#include "gl/pixel/transfer.h"
#include "gl/texture/es_formats.h"
#include "gl/texture/specification.h"

namespace tepui::gl {
namespace {

void read(Context& context, const hal::Offset3D& offset, const Size& size, GLenum format, GLenum type,
          int64_t capacity, void* data) {
    const hal::Extent3D extent = size.checked();
    check_complete(context, *context.read_framebuffer);
    // NV_read_depth gives depth alone in the upper bits of this type.
    if (context.profile.is_es() && format == GL_DEPTH_COMPONENT && type == GL_UNSIGNED_INT_24_8)
        type = GL_UNSIGNED_INT;
    const ClientFormat client = client_format(context.profile, format, type);
    const Image image = image_to_read(context, client.aspects());
    if (format == GL_COLOR_INDEX || image.is_integer() != client.is_integer)
        invalid_operation("%s cannot be read as %s", token_name(image.internal_format).c_str(),
                          token_name(format).c_str());
    if (context.profile.is_es())
        check_es_read(context.profile, image, client);
    ClientPixels pixels = pixels_to_pack(context, client, extent, 2, data, capacity);
    const InnerBox box = clip_to_image(image, offset, extent);
    if (!pixels.data || box.is_empty())
        return;
    if (context.pack.invert) {
        pixels.data = pixels.row(extent.height - 1);
        pixels.row_pitch = -pixels.row_pitch;
    }
    download(context, image, box.offset, pixels.part(box.skipped, box.extent), Download::Pixels);
}

} // namespace

void api::ReadPixels(Context& context, GLint x, GLint y, GLsizei width, GLsizei height, GLenum format,
                     GLenum type, void* data) {
    read(context, {x, y}, {width, height}, format, type, kAnyCapacity, data);
}

void api::ReadnPixels(Context& context, GLint x, GLint y, GLsizei width, GLsizei height, GLenum format,
                      GLenum type, GLsizei capacity, void* data) {
    read(context, {x, y}, {width, height}, format, type, capacity, data);
}

} // namespace tepui::gl
