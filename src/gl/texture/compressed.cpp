#include "format/convert.h"
#include "gl/command/stream.h"
#include "gl/context/context.h"
#include "gl/pixel/client_pixels.h"
#include "gl/texture/specification.h"
#include "util/bits.h"

// The compressed formats are decoded as they come, since that is what is fastest to sample.
namespace tepui::gl {
namespace {

const InternalFormat& compressed_format(const Context& context, GLenum token) {
    const InternalFormat* format = find_internal_format(context.profile, token);
    if (!format || !format->is_compressed())
        invalid_enum("compressed format", token);
    return *format;
}

int64_t block_pitch(const InternalFormat& format, GLsizei width) {
    const FormatInfo& blocks = describe(format.blocks);
    return int64_t{divide_up(width, blocks.block_width)} * blocks.block_bytes;
}

const uint8_t* checked_blocks(Context& context, const InternalFormat& format, const Size& texels,
                              GLsizei size, const void* data) {
    const int64_t expected =
        block_pitch(format, texels.width) * divide_up(texels.height, describe(format.blocks).block_height);
    if (size != expected)
        invalid_value("the size is %d, and %d x %d texels take %jd bytes", size, texels.width, texels.height,
                      expected);
    return bytes_to_unpack(context, data, size);
}

void decode(Context& context, const Image& image, const hal::Offset3D& offset, const Size& size,
            const InternalFormat& format, const uint8_t* blocks) {
    if (!blocks || size.width == 0 || size.height == 0)
        return;
    const int64_t pitch = int64_t{size.width} * describe(image.format).block_bytes;
    const Staging staging = context.stream.buffers.stage(pitch * size.height);
    convert({image.format, staging.data(), pitch}, {format.blocks, blocks, block_pitch(format, size.width)},
            size.width, size.height);
    context.stream.transfer(*image.storage, staging.storage.get())
        .copy_buffer_to_image(image.region(offset, size.checked(), hal::Aspect::Color),
                              {staging.range.memory, staging.range.offset, pitch});
}

bool covers_whole_blocks(GLint start, GLsizei size, uint32_t image_size, GLint block_size) {
    return start % block_size == 0 &&
           (size % block_size == 0 || start + size == static_cast<GLint>(image_size));
}

// Every format that we have is for 2D images.
[[noreturn]] void refuse(Context& context, unsigned dimensions, GLenum target, GLenum format) {
    bound_image_target(context, target, dimensions, true);
    compressed_format(context, format);
    invalid_operation("%s cannot be used with this function", token_name(format).c_str());
}

} // namespace

void api::CompressedTexImage2D(Context& context, GLenum token, GLint level, GLenum internal_format,
                               GLsizei width, GLsizei height, GLint border, GLsizei size, const void* data) {
    const ImageTarget target = bound_image_target(context, token, 2);
    const InternalFormat& format = compressed_format(context, internal_format);
    const Image description = checked_image(context, target, level, format, {width, height}, border);
    const uint8_t* blocks = checked_blocks(context, format, {width, height}, size, data);
    decode(context, target.texture.define(context, target.face, level, description), {}, {width, height},
           format, blocks);
    image_changed(context, target, level);
}

void api::CompressedTexImage1D(Context& context, GLenum target, GLint, GLenum format, GLsizei, GLint, GLsizei,
                               const void*) {
    refuse(context, 1, target, format);
}

void api::CompressedTexImage3D(Context& context, GLenum target, GLint, GLenum format, GLsizei, GLsizei,
                               GLsizei, GLint, GLsizei, const void*) {
    refuse(context, 3, target, format);
}

void api::CompressedTexSubImage1D(Context& context, GLenum target, GLint, GLint, GLsizei, GLenum format,
                                  GLsizei, const void*) {
    refuse(context, 1, target, format);
}

void api::CompressedTexSubImage2D(Context& context, GLenum token, GLint level, GLint x, GLint y,
                                  GLsizei width, GLsizei height, GLenum internal_format, GLsizei size,
                                  const void* data) {
    const ImageTarget target = bound_image_target(context, token, 2);
    const InternalFormat& format = compressed_format(context, internal_format);
    const Image& image = checked_subimage(context, target, level, {x, y}, {width, height});
    const uint8_t* blocks = checked_blocks(context, format, {width, height}, size, data);
    if (internal_format != image.internal_format || internal_format == GL_ETC1_RGB8_OES)
        invalid_operation("the image has another format, or one that can only be replaced whole");
    if (!covers_whole_blocks(x, width, image.extent.width, describe(format.blocks).block_width) ||
        !covers_whole_blocks(y, height, image.extent.height, describe(format.blocks).block_height))
        invalid_operation("the box cuts through blocks");
    decode(context, image, {x, y}, {width, height}, format, blocks);
    image_changed(context, target, level);
}

void api::CompressedTexSubImage3D(Context& context, GLenum target, GLint, GLint, GLint, GLint, GLsizei,
                                  GLsizei, GLsizei, GLenum format, GLsizei, const void*) {
    refuse(context, 3, target, format);
}

void api::GetCompressedTexImage(Context& context, GLenum target, GLint level, void*) {
    check_level(context, bound_image_target(context, target, 0).texture.target, level);
    invalid_operation("the image is not compressed");
}

} // namespace tepui::gl
