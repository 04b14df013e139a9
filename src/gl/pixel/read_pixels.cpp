#include "gl/context/context.h"
#include "gl/framebuffer/targets.h"
#include "gl/pixel/transfer.h"
#include "gl/texture/specification.h"

namespace tepui::gl {
namespace {

void check_es_pair(const Image& image, GLenum format, GLenum type) {
    const bool is_float = describe(image.format).color[0].type == ChannelType::Float;
    const bool allowed = is_float ? format == GL_RGBA && type == GL_FLOAT
                                  : (format == GL_RGBA || format == GL_BGRA) && type == GL_UNSIGNED_BYTE;
    const bool is_packed_bgra =
        format == GL_BGRA && (type == GL_UNSIGNED_SHORT_4_4_4_4_REV || type == GL_UNSIGNED_SHORT_1_5_5_5_REV);
    if (!allowed && !is_packed_bgra && std::pair(format, type) != preferred_read_format(image))
        invalid_operation("the buffer cannot be read as %s and %s", token_name(format).c_str(),
                          token_name(type).c_str());
}

} // namespace

std::pair<GLenum, GLenum> preferred_read_format(const Image& image) {
    switch (image.format) {
    case Format::R5G6B5_UNORM_PACK16: return {GL_RGB, GL_UNSIGNED_SHORT_5_6_5};
    case Format::R8_UNORM: return {GL_RED, GL_UNSIGNED_BYTE};
    case Format::R8G8_UNORM: return {GL_RG, GL_UNSIGNED_BYTE};
    case Format::R16G16B16A16_SFLOAT: return {GL_RGBA, GL_HALF_FLOAT_OES};
    case Format::R16G16_SFLOAT: return {GL_RG, GL_HALF_FLOAT_OES};
    case Format::R16_SFLOAT: return {GL_RED, GL_HALF_FLOAT_OES};
    default: return {GL_RGBA, GL_UNSIGNED_BYTE};
    }
}

void api::ReadPixels(Context& context, GLint x, GLint y, GLsizei width, GLsizei height, GLenum format,
                     GLenum type, void* data) {
    const hal::Extent3D extent = Size{width, height}.checked();
    const ClientFormat client = client_format(context.profile, format, type);
    if (format == GL_COLOR_INDEX)
        invalid_operation("the framebuffer holds no colour indices");
    const Image image = image_to_read(context, client.aspects());
    if (context.profile.is_es())
        check_es_pair(image, format, type);
    const ClientPixels pixels = pixels_to_pack(context, client, extent, 2, data);
    const InnerBox box = clip_to_image(image, {x, y}, extent);
    if (pixels.data && !box.is_empty())
        download(context, image, box.offset, pixels.part(box.skipped, box.extent), Download::Pixels);
}

} // namespace tepui::gl
