#include "gl/pixel/transfer.h"

#include "format/convert.h"
#include "gl/command/stream.h"
#include "gl/context/context.h"
#include "gl/pixel/operations.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::gl {
namespace {

using hal::Aspect;

constexpr Format kFloatColor = Format::R32G32B32A32_SFLOAT;
constexpr uint64_t kReadbackGranularity = 64 << 10; // so that the pool finds one of the size again

// One aspect of a box of an image, as it lies in a buffer.
struct Plane {
    Plane(const Image& image, Aspect aspect, const hal::Extent3D& extent)
        : format(buffer_format(image.format, aspect)),
          row_pitch(int64_t{extent.width} * describe(format).block_bytes),
          layer_pitch(row_pitch * extent.height), size(layer_pitch * extent.depth) {}

    static Format buffer_format(Format format, Aspect aspect) {
        const Channel depth = describe(format).depth;
        if (aspect != Aspect::Depth)
            return aspect == Aspect::Color ? format : Format::S8_UINT;
        return depth.bits == 16   ? Format::D16_UNORM
               : depth.bits == 24 ? Format::X8_D24_UNORM_PACK32
                                  : Format::D32_SFLOAT;
    }

    // The buffer has its rows in GL's order.
    hal::BufferTexels texels(const Image& image, const hal::BufferRange& range) const {
        if (image.flip_y)
            return {range.memory, range.offset + layer_pitch - row_pitch, -row_pitch, layer_pitch};
        return {range.memory, range.offset, row_pitch, layer_pitch};
    }

    Format format;
    int64_t row_pitch;
    int64_t layer_pitch;
    uint64_t size;
};

// Converts a row at a time, through floats or indices.
class RowConverter {
public:
    RowConverter(const Context& context, const Image& image, const ClientPixels& pixels, Aspect aspect)
        : context_(context), image_(image), pixels_(pixels), aspect_(aspect),
          format_(Plane::buffer_format(image.format, aspect)), width_(pixels.extent.width), colors_(width_),
          depths_(width_), indices_(width_) {}

    void unpack(uint8_t* texels, const uint8_t* row) {
        if (aspect_ == Aspect::Depth) {
            pixels_.read_depths(row, depths_.data());
            transfer_depths(context_, depths_);
            convert({format_, texels, 0}, {Format::D32_SFLOAT, depths_.data(), 0}, width_, 1);
        } else if (aspect_ == Aspect::Stencil) {
            pixels_.read_indices(row, indices_.data());
            transfer_stencil(context_, indices_);
            std::copy(indices_.begin(), indices_.end(), texels);
        } else {
            unpack_colors(row);
            convert({format_, texels, 0}, {kFloatColor, colors_.data(), 0}, width_, 1, image_.base->stored);
        }
    }

    void pack(uint8_t* row, const uint8_t* texels, Download mode) {
        if (aspect_ == Aspect::Depth) {
            convert({Format::D32_SFLOAT, depths_.data(), 0}, {format_, texels, 0}, width_, 1);
            if (mode == Download::Pixels)
                transfer_depths(context_, depths_);
            pixels_.write_depths(row, depths_.data());
        } else if (aspect_ == Aspect::Stencil) {
            std::copy_n(texels, width_, indices_.begin());
            if (mode == Download::Pixels)
                transfer_stencil(context_, indices_);
            pixels_.write_indices(row, indices_.data());
        } else {
            convert({kFloatColor, colors_.data(), 0}, {format_, texels, 0}, width_, 1, image_.base->returned);
            if (mode == Download::Pixels)
                finish_colors();
            pixels_.write_colors(row, colors_.data());
        }
    }

private:
    void unpack_colors(const uint8_t* row) {
        if (pixels_.format.format == GL_COLOR_INDEX) {
            pixels_.read_indices(row, indices_.data());
            look_up_colors(context_, indices_, colors_.data());
        } else {
            pixels_.read_colors(row, colors_.data());
            transfer_colors(context_, colors_);
        }
    }

    void finish_colors() {
        transfer_colors(context_, colors_);
        const bool is_float = describe(format_).color[0].type == ChannelType::Float;
        for (Vec4& color : colors_) {
            if (pixels_.format.is_luminance())
                color[0] += color[1] + color[2];
            if (!is_float)
                color = saturate(color);
        }
    }

    const Context& context_;
    const Image& image_;
    const ClientPixels& pixels_;
    Aspect aspect_;
    Format format_;
    uint32_t width_;
    std::vector<Vec4> colors_;
    std::vector<float> depths_;
    std::vector<uint32_t> indices_;
};

bool is_plain_color(const ClientPixels& pixels, Aspect aspect) {
    return aspect == Aspect::Color && !pixels.swap_bytes && pixels.format.format != GL_COLOR_INDEX;
}

void upload_aspect(Context& context, const Image& image, const hal::Offset3D& offset,
                   const ClientPixels& pixels, Aspect aspect) {
    const auto [width, height, depth] = pixels.extent;
    const Plane plane(image, aspect, pixels.extent);
    const Staging staging = context.stream.buffers.stage(plane.size);
    for (uint32_t z = 0; z < depth; ++z) {
        uint8_t* texels = staging.data() + z * plane.layer_pitch;
        if (is_plain_color(pixels, aspect) && !changes_pixels(context, aspect)) {
            convert({plane.format, texels, plane.row_pitch},
                    {pixels.format.texel, pixels.row(0, z), pixels.row_pitch}, width, height,
                    compose(pixels.format.to_rgba, image.base->stored));
            continue;
        }
        RowConverter converter(context, image, pixels, aspect);
        for (uint32_t y = 0; y < height; ++y)
            converter.unpack(texels + y * plane.row_pitch, pixels.row(y, z));
    }
    context.stream.transfer(*image.storage, staging.storage.get())
        .copy_buffer_to_image(image.region(offset, pixels.extent, aspect),
                              plane.texels(image, staging.range));
}

void download_aspect(Context& context, const Image& image, const hal::Offset3D& offset,
                     const ClientPixels& pixels, Aspect aspect, Download mode) {
    Stream& stream = context.stream;
    const auto [width, height, depth] = pixels.extent;
    const Plane plane(image, aspect, pixels.extent);
    const Ref<BufferStorage> buffer = stream.buffers.allocate(align_up(plane.size, kReadbackGranularity));
    stream.transfer(*buffer, image.storage.get())
        .copy_image_to_buffer(plane.texels(image, {buffer->memory.get()}),
                              image.region(offset, pixels.extent, aspect));
    stream.wait(buffer->usage.last_write);

    const bool unchanged =
        mode == Download::Texels || !(changes_pixels(context, aspect) || pixels.format.is_luminance());
    for (uint32_t z = 0; z < depth; ++z) {
        const uint8_t* texels = buffer->data + z * plane.layer_pitch;
        if (is_plain_color(pixels, aspect) && unchanged) {
            convert({pixels.format.texel, pixels.row(0, z), pixels.row_pitch},
                    {plane.format, texels, plane.row_pitch}, width, height,
                    compose(image.base->returned, pixels.format.from_rgba));
            continue;
        }
        RowConverter converter(context, image, pixels, aspect);
        for (uint32_t y = 0; y < height; ++y)
            converter.pack(pixels.row(y, z), texels + y * plane.row_pitch, mode);
    }
    stream.buffers.recycle(buffer);
}

void blit(Context& context, const Image& to, const hal::Offset3D& to_offset, const Image& from,
          const hal::Offset3D& from_offset, const hal::Extent3D& extent) {
    const auto box = [&](const Image& image, const hal::Offset3D& start) {
        return image.blit_box(start, {start.x + static_cast<int32_t>(extent.width),
                                      start.y + static_cast<int32_t>(extent.height), start.z + 1});
    };
    context.stream.blit(*to.storage, *from.storage,
                        {.to = box(to, to_offset),
                         .from = box(from, from_offset),
                         .aspects = to.base->aspects() & from.base->aspects(),
                         .swizzle = compose(from.base->sampled, to.base->stored)});
}

} // namespace

HostPixels::HostPixels(GLenum pixel_format, GLenum type, const hal::Extent3D& size)
    : ClientPixels{client_format(pixel_format, type), size} {
    row_pitch = int64_t{size.width} * format.pixel_bytes;
    image_pitch = row_pitch * size.height;
    bytes.resize(image_pitch * size.depth);
    data = bytes.data();
}

HostPixels::HostPixels(Aspect aspect, const hal::Extent3D& size)
    : HostPixels(aspect == Aspect::Color   ? GL_RGBA
                 : aspect == Aspect::Depth ? GL_DEPTH_COMPONENT
                                           : GL_STENCIL_INDEX,
                 aspect == Aspect::Stencil ? GL_UNSIGNED_BYTE : GL_FLOAT, size) {}

void upload(Context& context, const Image& image, const hal::Offset3D& offset, const ClientPixels& pixels) {
    for (const unsigned aspect : SetBits((image.base->aspects() & pixels.format.aspects()).bits))
        upload_aspect(context, image, offset, pixels, static_cast<Aspect>(aspect));
}

void download(Context& context, const Image& image, const hal::Offset3D& offset, const ClientPixels& pixels,
              Download mode) {
    if (image.samples > 1) {
        Image resolved{.base = image.base, .format = image.format, .extent = pixels.extent};
        resolved.allocate(*context.device);
        blit(context, resolved, {}, image, offset, pixels.extent);
        return download(context, resolved, {}, pixels, mode);
    }
    for (const unsigned aspect : SetBits(pixels.format.aspects().bits))
        download_aspect(context, image, offset, pixels, static_cast<Aspect>(aspect), mode);
}

void copy_pixels(Context& context, const Image& to, const hal::Offset3D& to_offset, const Image& from,
                 const hal::Offset3D& from_offset, const hal::Extent3D& extent) {
    const SetBits aspects((to.base->aspects() & from.base->aspects()).bits);
    bool by_host = to.storage == from.storage;
    for (const unsigned aspect : aspects)
        by_host |= changes_pixels(context, static_cast<Aspect>(aspect));
    if (!by_host)
        return blit(context, to, to_offset, from, from_offset, extent);
    for (const unsigned aspect : aspects) {
        const HostPixels pixels(static_cast<Aspect>(aspect), extent);
        download(context, from, from_offset, pixels, Download::Texels);
        upload(context, to, to_offset, pixels);
    }
}

} // namespace tepui::gl
