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
    if (!format || format->blocks == Format::Undefined)
        invalid_enum("compressed format", token);
    return *format;
}

// Every format that we have is for 2D images, and can only be replaced whole.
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
    const FormatInfo& blocks = describe(format.blocks);
    const int64_t pitch = int64_t{divide_up(width, blocks.block_width)} * blocks.block_bytes;
    const int64_t expected = pitch * divide_up(height, blocks.block_height);
    if (size != expected)
        invalid_value("the size is %d, and %d x %d texels take %jd bytes", size, width, height, expected);
    const uint8_t* source = bytes_to_unpack(context, data, size);

    const Image& image = target.texture.define(context, target.face, level, description);
    if (!source || image.is_empty())
        return;
    const int64_t decoded_pitch = int64_t{width} * describe(image.format).block_bytes;
    const Staging staging = context.stream.buffers.stage(decoded_pitch * height);
    convert({image.format, staging.data(), decoded_pitch}, {format.blocks, source, pitch}, width, height);
    context.stream.transfer(*image.storage, staging.storage.get())
        .copy_buffer_to_image(image.whole(), {staging.range.memory, staging.range.offset, decoded_pitch});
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
                                  GLsizei width, GLsizei height, GLenum format, GLsizei, const void*) {
    const ImageTarget target = bound_image_target(context, token, 2);
    compressed_format(context, format);
    checked_subimage(context, target, level, {x, y}, {width, height});
    refuse(context, 2, token, format);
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
