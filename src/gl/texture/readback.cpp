#include "gl/context/context.h"
#include "gl/pixel/transfer.h"
#include "gl/texture/specification.h"

namespace tepui::gl {
namespace {

// Part of a level, once it is known to lie inside.
struct Source {
    Image image;
    hal::Offset3D offset;
    Size size;
    unsigned dimensions;
};

Image checked_level(const Context& context, const ImageTarget& target, GLint level) {
    check_level(context, target.texture.target, level);
    Image image = target.image(level);
    if (!image.is_defined() && !target.face && target.texture.target == TextureTarget::Cube)
        invalid_operation("the faces of the cube map differ, or are missing");
    return image;
}

unsigned dimensions_of(const ImageTarget& target) {
    return target.texture.info().is_cube() && !target.face ? 3 : target.texture.info().dimensions;
}

Source whole(const Context& context, const ImageTarget& target, GLint level) {
    const Image image = checked_level(context, target, level);
    return {image, border_origin(target, image), size_with_border(target, image), dimensions_of(target)};
}

Source part(const Context& context, GLuint texture, GLint level, const hal::Offset3D& offset,
            const Size& size) {
    const ImageTarget target = named_image_target(context, texture, 0);
    const Image image = checked_level(context, target, level);
    size.checked();
    const unsigned dimensions = dimensions_of(target);
    if ((dimensions < 2 && size.height != 1) || (dimensions < 3 && size.depth != 1))
        invalid_value("the box has more dimensions than the texture");
    if (image.is_defined() || size.width > 0)
        check_inside(image, border_origin(target, image), offset, size);
    return {image, offset, size, dimensions};
}

void read_texels(Context& context, const Source& source, GLenum format, GLenum type, int64_t capacity,
                 void* data) {
    const ClientFormat client = client_format(context.profile, format, type);
    if (format == GL_COLOR_INDEX ||
        (format == GL_STENCIL_INDEX && !context.profile.has(Ext::ARB_texture_stencil8)))
        invalid_enum("format for a texture", format);
    const Image& image = source.image;
    if (!image.storage)
        return;
    if (!image.base->aspects().has_all(client.aspects()) || image.is_integer() != client.is_integer)
        invalid_operation("%s cannot be read as %s", token_name(image.internal_format).c_str(),
                          token_name(format).c_str());
    const ClientPixels pixels =
        pixels_to_pack(context, client, source.size.checked(), source.dimensions, data, capacity);
    const InnerBox box = clip_to_image(image, source.offset, pixels.extent);
    if (pixels.data && !box.is_empty())
        download(context, image, box.offset, pixels.part(box.skipped, box.extent), Download::Texels);
}

void read_blocks(Context& context, const Source& source, int64_t capacity, void* data) {
    const Image& image = source.image;
    if (!describe(image.block_format()).is_compressed())
        invalid_operation("the image is not compressed");
    check_whole_blocks(image, source.offset, source.size, GL_INVALID_VALUE);
    download(context, image, source.offset,
             blocks_to_pack(context, image.block_format(), source.size.checked(), source.dimensions, data,
                            capacity));
}

} // namespace

void api::GetTexImage(Context& context, GLenum target, GLint level, GLenum format, GLenum type, void* data) {
    read_texels(context, whole(context, bound_image_target(context, target, 0), level), format, type,
                kAnyCapacity, data);
}

void api::GetnTexImage(Context& context, GLenum target, GLint level, GLenum format, GLenum type,
                       GLsizei capacity, void* data) {
    read_texels(context, whole(context, bound_image_target(context, target, 0), level), format, type,
                capacity, data);
}

void api::GetTextureImage(Context& context, GLuint texture, GLint level, GLenum format, GLenum type,
                          GLsizei capacity, void* data) {
    read_texels(context, whole(context, named_image_target(context, texture, 0), level), format, type,
                capacity, data);
}

void api::GetTextureSubImage(Context& context, GLuint texture, GLint level, GLint x, GLint y, GLint z,
                             GLsizei width, GLsizei height, GLsizei depth, GLenum format, GLenum type,
                             GLsizei capacity, void* data) {
    read_texels(context, part(context, texture, level, {x, y, z}, {width, height, depth}), format, type,
                capacity, data);
}

void api::GetCompressedTexImage(Context& context, GLenum target, GLint level, void* data) {
    read_blocks(context, whole(context, bound_image_target(context, target, 0), level), kAnyCapacity, data);
}

void api::GetnCompressedTexImage(Context& context, GLenum target, GLint level, GLsizei capacity, void* data) {
    read_blocks(context, whole(context, bound_image_target(context, target, 0), level), capacity, data);
}

void api::GetCompressedTextureImage(Context& context, GLuint texture, GLint level, GLsizei capacity,
                                    void* data) {
    read_blocks(context, whole(context, named_image_target(context, texture, 0), level), capacity, data);
}

void api::GetCompressedTextureSubImage(Context& context, GLuint texture, GLint level, GLint x, GLint y,
                                       GLint z, GLsizei width, GLsizei height, GLsizei depth,
                                       GLsizei capacity, void* data) {
    read_blocks(context, part(context, texture, level, {x, y, z}, {width, height, depth}), capacity, data);
}

} // namespace tepui::gl
