#include "gl/pixel/plane.h"

#include "gl/command/stream.h"
#include "util/bits.h"

namespace tepui::gl {
namespace {

using hal::Aspect;

Format buffer_format(Format format, Aspect aspect) {
    if (aspect != Aspect::Depth)
        return aspect == Aspect::Color ? format : Format::S8_UINT;
    const unsigned bits = describe(format).depth.bits;
    return bits == 16 ? Format::D16_UNORM : bits == 24 ? Format::X8_D24_UNORM_PACK32 : Format::D32_SFLOAT;
}

} // namespace

Plane::Plane(const Image& image, Aspect aspect, const hal::Extent3D& extent)
    : format(buffer_format(image.format, aspect)),
      row_pitch(int64_t{divide_up(extent.width, describe(format).block_width)} *
                describe(format).block_bytes),
      row_count(divide_up(extent.height, describe(format).block_height)), aspect_(aspect), extent_(extent),
      slice_pitch_(row_pitch * row_count) {}

hal::BufferTexels Plane::texels(const Image& image) const {
    const hal::BufferRange& range = staging_.range;
    if (image.flip_y)
        return {range.memory, range.offset + slice_pitch_ - row_pitch, -row_pitch, slice_pitch_};
    return {range.memory, range.offset, row_pitch, image.rows_are_layers ? row_pitch : slice_pitch_};
}

Plane Plane::blank(Stream& stream, const Image& image, Aspect aspect, const hal::Extent3D& extent) {
    Plane plane(image, aspect, extent);
    plane.staging_ = stream.buffers.stage(plane.slice_pitch_ * extent.depth);
    return plane;
}

Plane Plane::read(Stream& stream, const Image& image, Aspect aspect, const hal::Offset3D& offset,
                  const hal::Extent3D& extent) {
    Plane plane(image, aspect, extent);
    const Ref<BufferStorage> buffer = stream.buffers.allocate(plane.slice_pitch_ * extent.depth);
    stream.buffers.recycle(buffer);
    plane.staging_ = {buffer, {buffer->memory.get()}};
    stream.transfer(*buffer, image.storage.get())
        .copy_image_to_buffer(plane.texels(image), image.region(offset, extent, aspect));
    stream.wait(buffer->usage.last_write);
    return plane;
}

void Plane::write(Stream& stream, const Image& image, const hal::Offset3D& offset) const {
    stream.transfer(*image.storage, staging_.storage.get())
        .copy_buffer_to_image(image.region(offset, extent_, aspect_), texels(image));
}

} // namespace tepui::gl
