#include "gl/pixel/transfer.h"

#include "gl/command/stream.h"
#include "gl/context/context.h"
#include "gl/pixel/kept_blocks.h"
#include "gl/pixel/operations.h"
#include "gl/pixel/plane.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::gl {
namespace {

using hal::Aspect;

constexpr Format kFloatColor = Format::R32G32B32A32_SFLOAT;

bool has_operations(const Context& context, const ClientFormat& format) {
    return !format.is_integer && (format.format == GL_COLOR_INDEX || changes_pixels(context, Aspect::Color));
}

// A slice of pixels after the pixel transfer operations.
std::vector<Vec4> transferred_colors(const Context& context, const ClientPixels& pixels, uint32_t z) {
    const size_t width = pixels.extent.width;
    std::vector<Vec4> colors(width * pixels.extent.height);
    std::vector<uint32_t> indices(width);
    for (uint32_t y = 0; y < pixels.extent.height; ++y) {
        const std::span row(&colors[y * width], width);
        if (pixels.format.format == GL_COLOR_INDEX) {
            pixels.read_indices(pixels.row(y, z), indices.data());
            look_up_colors(context, indices, row.data());
        } else {
            pixels.read_colors(pixels.row(y, z), row.data());
            transfer_colors(context, row);
        }
    }
    return colors;
}

void unpack_colors(const Context& context, const Rows<void>& to, const Swizzle4& stored,
                   const ClientPixels& pixels, uint32_t z) {
    const auto [width, height, depth] = pixels.extent;
    if (has_operations(context, pixels.format)) {
        const std::vector<Vec4> colors = transferred_colors(context, pixels, z);
        return convert(to, {kFloatColor, colors.data(), int64_t{width} * int{sizeof(Vec4)}}, width, height,
                       stored);
    }
    Rows<const void> from{pixels.format.texel, pixels.row(0, z), pixels.row_pitch};
    std::vector<uint8_t> swapped;
    for (uint32_t y = 0; pixels.swap_bytes && y < height; ++y) {
        const std::vector<uint8_t> row = pixels.host_row(pixels.row(y, z));
        swapped.insert(swapped.end(), row.begin(), row.end());
        from = {from.format, swapped.data(), std::ssize(row)};
    }
    convert(to, from, width, height, compose(pixels.format.to_rgba, stored));
}

void unpack_depth_stencil(const Context& context, const Plane& plane, const ClientPixels& pixels,
                          uint32_t z) {
    const uint32_t width = pixels.extent.width;
    std::vector<float> depths(width);
    std::vector<uint32_t> indices(width);
    for (uint32_t y = 0; y < pixels.extent.height; ++y) {
        if (plane.format == Format::S8_UINT) {
            pixels.read_indices(pixels.row(y, z), indices.data());
            transfer_stencil(context, indices);
            std::ranges::copy(indices, plane.row(y, z));
        } else {
            pixels.read_depths(pixels.row(y, z), depths.data());
            transfer_depths(context, depths);
            convert({plane.format, plane.row(y, z), 0}, {Format::D32_SFLOAT, depths.data(), 0}, width, 1);
        }
    }
}

bool clamps_read_colors(const Context& context, const Image& image) {
    const GLenum mode = context.profile.is_es() ? GL_FALSE : context.state.color.clamp_read;
    return mode == GL_FIXED_ONLY ? image.component_type() != GL_FLOAT : mode == GL_TRUE;
}

// Whether glReadPixels gives other values than the image holds.
bool changes_read_colors(const Context& context, const Image& image, const ClientFormat& format) {
    return !format.is_integer &&
           (format.is_luminance() || changes_pixels(context, Aspect::Color) ||
            (image.component_type() != GL_UNSIGNED_NORMALIZED && clamps_read_colors(context, image)));
}

void pack_changed_colors(const Context& context, const ClientPixels& pixels, uint32_t z, const Image& image,
                         const Plane& plane) {
    std::vector<Vec4> colors(pixels.extent.width);
    const bool clamps = clamps_read_colors(context, image);
    for (uint32_t y = 0; y < pixels.extent.height; ++y) {
        convert({kFloatColor, colors.data(), 0}, {plane.format, plane.row(y, z), 0}, colors.size(), 1,
                image.base->returned);
        transfer_colors(context, colors);
        for (Vec4& color : colors) {
            if (pixels.format.is_luminance())
                color[0] += color[1] + color[2];
            if (clamps)
                color = saturate(color);
        }
        pixels.write_colors(pixels.row(y, z), colors.data());
    }
}

void pack_colors(const ClientPixels& pixels, uint32_t z, const Swizzle4& returned, const Plane& plane) {
    convert({pixels.format.texel, pixels.row(0, z), pixels.row_pitch}, plane.const_slice(z),
            pixels.extent.width, pixels.extent.height, compose(returned, pixels.format.from_rgba));
    for (uint32_t y = 0; pixels.swap_bytes && y < pixels.extent.height; ++y)
        std::ranges::copy(pixels.host_row(pixels.row(y, z)), pixels.row(y, z));
}

void pack_depth_stencil(const Context& context, const ClientPixels& pixels, uint32_t z, const Plane& plane,
                        Download mode) {
    const uint32_t width = pixels.extent.width;
    std::vector<float> depths(width);
    std::vector<uint32_t> indices(width);
    for (uint32_t y = 0; y < pixels.extent.height; ++y) {
        if (plane.format == Format::S8_UINT) {
            std::copy_n(plane.row(y, z), width, indices.begin());
            if (mode == Download::Pixels)
                transfer_stencil(context, indices);
            pixels.write_indices(pixels.row(y, z), indices.data());
        } else {
            convert({Format::D32_SFLOAT, depths.data(), 0}, {plane.format, plane.row(y, z), 0}, width, 1);
            if (mode == Download::Pixels)
                transfer_depths(context, depths);
            pixels.write_depths(pixels.row(y, z), depths.data());
        }
    }
}

void blit(Context& context, const Image& to, const hal::Offset3D& to_offset, const Image& from,
          const hal::Offset3D& from_offset, const hal::Extent3D& extent, const Swizzle4& swizzle) {
    const auto box = [&](const Image& image, const hal::Offset3D& start) {
        return image.blit_box(start, {start.x + static_cast<int32_t>(extent.width),
                                      start.y + static_cast<int32_t>(extent.height),
                                      start.z + static_cast<int32_t>(extent.depth)});
    };
    outdate_kept_blocks(to);
    context.stream.blit(*to.storage, *from.storage,
                        {.to = box(to, to_offset),
                         .from = box(from, from_offset),
                         .aspects = to.base->aspects() & from.base->aspects(),
                         .swizzle = swizzle});
}

// A box of an image, resolved or decoded.
Image plain_copy(Context& context, const Image& image, const hal::Offset3D& offset,
                 const hal::Extent3D& extent) {
    const Format format = describe(image.format).is_compressed()
                              ? drawable_format(*context.device, image.format)
                              : image.format;
    Image copy{.base = image.base, .format = format, .extent = extent};
    copy.allocate(*context.device);
    blit(context, copy, {}, image, offset, extent, kIdentitySwizzle);
    return copy;
}

void copy_by_host(Context& context, const Image& to, const hal::Offset3D& to_offset, const Image& from,
                  const hal::Offset3D& from_offset, const hal::Extent3D& extent, Aspect aspect) {
    const HostPixels pixels = aspect == Aspect::Color && from.is_integer()
                                  ? HostPixels(GL_RGBA_INTEGER, from.component_type(), extent)
                                  : HostPixels(aspect, extent);
    download(context, from, from_offset, pixels, Download::Texels);
    upload(context, to, to_offset, pixels);
}

ClientBlocks blocks_of(const Plane& plane, const hal::Extent3D& extent) {
    return {plane.format, extent, plane.row(0, 0), plane.row_pitch, plane.row_pitch * plane.row_count};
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
    outdate_kept_blocks(image);
    for (const unsigned bit : SetBits((image.base->aspects() & pixels.format.aspects()).bits)) {
        const auto aspect = static_cast<Aspect>(bit);
        const Plane plane = Plane::blank(context.stream, image, aspect, pixels.extent);
        for (uint32_t z = 0; z < pixels.extent.depth; ++z) {
            if (aspect == Aspect::Color)
                unpack_colors(context, plane.slice(z), image.base->stored, pixels, z);
            else
                unpack_depth_stencil(context, plane, pixels, z);
        }
        plane.write(context.stream, image, offset);
    }
}

void download(Context& context, const Image& image, const hal::Offset3D& offset, const ClientPixels& pixels,
              Download mode) {
    const FormatInfo& format = describe(image.format);
    if (image.samples > 1 || offset.x % format.block_width || offset.y % format.block_height)
        return download(context, plain_copy(context, image, offset, pixels.extent), {}, pixels, mode);
    for (const unsigned bit : SetBits(pixels.format.aspects().bits)) {
        const auto aspect = static_cast<Aspect>(bit);
        const Plane plane = Plane::read(context.stream, image, aspect, offset, pixels.extent);
        for (uint32_t z = 0; z < pixels.extent.depth; ++z) {
            if (aspect != Aspect::Color)
                pack_depth_stencil(context, pixels, z, plane, mode);
            else if (mode == Download::Pixels && changes_read_colors(context, image, pixels.format))
                pack_changed_colors(context, pixels, z, image, plane);
            else
                pack_colors(pixels, z, image.base->returned, plane);
        }
    }
}

void upload(Context& context, const Image& image, const hal::Offset3D& offset, const ClientBlocks& blocks) {
    if (!blocks.data)
        return;
    if (image.is_decoded())
        copy_blocks(kept_blocks(context, image, offset, blocks.extent), blocks);
    const auto [width, height, depth] = blocks.extent;
    const Plane plane = Plane::blank(context.stream, image, Aspect::Color, blocks.extent);
    if (image.format == blocks.format) {
        copy_blocks(blocks_of(plane, blocks.extent), blocks);
    } else {
        for (uint32_t z = 0; z < depth; ++z)
            convert(plane.slice(z), {blocks.format, blocks.row(0, z), blocks.row_pitch}, width, height);
    }
    plane.write(context.stream, image, offset);
}

void download(Context& context, const Image& image, const hal::Offset3D& offset, const ClientBlocks& blocks) {
    if (!blocks.data)
        return;
    if (image.is_decoded())
        return copy_blocks(blocks, kept_blocks(context, image, offset, blocks.extent));
    const Plane plane = Plane::read(context.stream, image, Aspect::Color, offset, blocks.extent);
    copy_blocks(blocks, blocks_of(plane, blocks.extent));
}

void convert_image(Context& context, const Image& to, const Image& from) {
    const Plane source = Plane::read(context.stream, from, Aspect::Color, {}, to.extent);
    const Plane plane = Plane::blank(context.stream, to, Aspect::Color, to.extent);
    for (uint32_t z = 0; z < to.extent.depth; ++z)
        convert(plane.slice(z), source.const_slice(z), to.extent.width, to.extent.height);
    plane.write(context.stream, to, {});
}

void copy_pixels(Context& context, const Image& to, const hal::Offset3D& to_offset, const Image& from,
                 const hal::Offset3D& from_offset, const hal::Extent3D& extent) {
    const SetBits aspects((to.base->aspects() & from.base->aspects()).bits);
    bool by_host = to.storage == from.storage || to.rows_are_layers ||
                   describe(to.format).layout != FormatLayout::Plain ||
                   (to.is_integer() && to.component_type() != from.component_type());
    for (const unsigned aspect : aspects)
        by_host |= changes_pixels(context, static_cast<Aspect>(aspect));
    if (!by_host)
        return blit(context, to, to_offset, from, from_offset, extent,
                    compose(from.base->sampled, to.base->stored));
    for (const unsigned aspect : aspects)
        copy_by_host(context, to, to_offset, from, from_offset, extent, static_cast<Aspect>(aspect));
}

Texel convert_pixel(const Image& image, const ClientFormat& format, const void* data) {
    Texel texel{};
    if (!data)
        return texel;
    const ClientPixels pixel{format, {}, static_cast<uint8_t*>(const_cast<void*>(data))};
    if (image.base->is_color())
        convert({image.format, texel.data(), 0}, {format.texel, data, 0}, 1, 1,
                compose(format.to_rgba, image.base->stored));
    if (float depth = 0; image.base->has_depth()) {
        pixel.read_depths(pixel.data, &depth);
        pack_depth(image.format, saturate(depth), texel.data());
    }
    if (uint32_t stencil = 0; image.base->has_stencil()) {
        pixel.read_indices(pixel.data, &stencil);
        pack_stencil(image.format, stencil, texel.data());
    }
    return texel;
}

} // namespace tepui::gl
