#include "drivers/cpu/transfer/images.h"

#include "drivers/cpu/resource/image.h"
#include "format/convert.h"
#include "util/bits.h"

#include <algorithm>
#include <cstring>

namespace tepui::cpu {
namespace {

constexpr unsigned kMaxBlockBytes = 32;
// Copying this much takes about as long as waking a thread.
constexpr uint64_t kBandBytes = 256 << 10;

// A box of blocks in an image or a buffer, of which a copy touches some bytes each.
struct Blocks {
    uint8_t* data = nullptr;
    ptrdiff_t block_pitch = 0;
    ptrdiff_t row_pitch = 0;
    ptrdiff_t plane_pitch = 0;
    unsigned bytes = 0;

    uint8_t* row(uint32_t y, uint32_t plane) const { return data + y * row_pitch + plane * plane_pitch; }
};

const Image& image_of(const hal::ImageRegion& region) {
    return static_cast<const Image&>(*region.image);
}

// Rows of blocks, in every plane.
struct Rows {
    uint32_t first;
    uint32_t end;

    Rows(const hal::Extent3D& blocks, Band band)
        : first(blocks.height * band.index / band.count), end(blocks.height * (band.index + 1) / band.count) {
    }
};

// Its depth counts planes: one for each sample of each layer.
hal::Extent3D extent_in_blocks(const hal::ImageRegion& region) {
    const hal::ImageDesc& desc = region.image->desc();
    const FormatInfo& format = describe(desc.format);
    return {divide_up(region.extent.width, format.block_width),
            divide_up(region.extent.height, format.block_height), region.extent.depth * desc.samples};
}

// The one aspect of a depth-stencil texel that the region names; no bits if it names the whole block.
Channel chosen_aspect(const hal::ImageRegion& region) {
    const FormatInfo& format = describe(region.image->desc().format);
    const bool depth = region.aspects.has(hal::Aspect::Depth) && format.depth.bits;
    const bool stencil = region.aspects.has(hal::Aspect::Stencil) && format.stencil.bits;
    return depth == stencil ? Channel{} : depth ? format.depth : format.stencil;
}

Blocks blocks_of(const hal::ImageRegion& region, Image::Copy copy = Image::Copy::Stored) {
    const Surface surface = image_of(region).surface(region.level, copy);
    const FormatInfo& format = describe(surface.format);
    const Channel aspect = chosen_aspect(region);
    return {.data = surface.data + region.offset.z * surface.layer_pitch +
                    region.offset.y / format.block_height * surface.row_pitch +
                    region.offset.x / format.block_width * format.block_bytes + aspect.offset / 8,
            .block_pitch = format.block_bytes,
            .row_pitch = surface.row_pitch,
            .plane_pitch = surface.sample_pitch,
            .bytes = aspect.bits ? aspect.bits / 8u : format.block_bytes};
}

// The buffer's side of a copy. 24 bits of depth take four bytes there.
Blocks blocks_of(const hal::BufferTexels& texels, const Blocks& image) {
    const bool is_whole = image.bytes == image.block_pitch;
    return {.data = texels.memory->map() + texels.offset,
            .block_pitch = is_whole ? image.bytes : std::bit_ceil(image.bytes),
            .row_pitch = texels.row_pitch,
            .plane_pitch = texels.layer_pitch,
            .bytes = image.bytes};
}

void copy_row(const Blocks& to, uint8_t* target, const Blocks& from, const uint8_t* source, size_t width) {
    if (to.block_pitch == to.bytes && from.block_pitch == to.bytes) {
        std::memmove(target, source, width * to.bytes);
        return;
    }
    for (size_t x = 0; x < width; ++x, target += to.block_pitch, source += from.block_pitch) {
        for (unsigned i = 0; i < to.bytes; ++i)
            target[i] = source[i];
    }
}

void copy_blocks(const Blocks& to, const Blocks& from, const hal::Extent3D& extent, Band band) {
    const Rows rows(extent, band);
    for (uint32_t plane = 0; plane < extent.depth; ++plane) {
        for (uint32_t y = rows.first; y < rows.end; ++y)
            copy_row(to, to.row(y, plane), from, from.row(y, plane), extent.width);
    }
}

// Brings the decoded copy of a compressed image up to date with the blocks that were written.
void decode_written(const hal::ImageRegion& region, const hal::Extent3D& blocks, Band band) {
    const Format format = region.image->desc().format;
    const FormatInfo& info = describe(format);
    if (!info.is_compressed() || !image_of(region).is_decoded(region.level))
        return;
    const hal::Extent3D level = region.image->level_extent(region.level);
    const uint32_t width = std::min(blocks.width * info.block_width, level.width - region.offset.x);
    const Rows rows(blocks, band);
    const uint32_t top = rows.first * info.block_height;
    const uint32_t height = std::min(rows.end * info.block_height, level.height - region.offset.y) - top;
    const Blocks stored = blocks_of(region);
    const Blocks decoded = blocks_of(region, Image::Copy::Decoded);
    for (uint32_t plane = 0; plane < blocks.depth; ++plane) {
        convert({decoded_format(format), decoded.row(top, plane), decoded.row_pitch},
                {format, stored.row(rows.first, plane), stored.row_pitch}, width, height);
    }
}

} // namespace

uint32_t count_bands(const hal::ImageRegion& region) {
    const hal::ImageDesc& desc = region.image->desc();
    const uint64_t bytes = uint64_t{region.extent.width} * region.extent.height * region.extent.depth *
                           desc.samples * describe(decoded_format(desc.format)).block_bytes;
    return std::max<uint64_t>(std::min<uint64_t>(bytes / kBandBytes, extent_in_blocks(region).height), 1);
}

void copy_image(const hal::ImageRegion& to, const hal::ImageRegion& from, Band band) {
    copy_blocks(blocks_of(to), blocks_of(from), extent_in_blocks(from), band);
    decode_written(to, extent_in_blocks(from), band);
}

void copy_buffer_to_image(const hal::ImageRegion& to, const hal::BufferTexels& from, Band band) {
    const Blocks target = blocks_of(to);
    copy_blocks(target, blocks_of(from, target), extent_in_blocks(to), band);
    decode_written(to, extent_in_blocks(to), band);
}

void copy_image_to_buffer(const hal::BufferTexels& to, const hal::ImageRegion& from, Band band) {
    const Blocks source = blocks_of(from);
    copy_blocks(blocks_of(to, source), source, extent_in_blocks(from), band);
}

void clear_image(const hal::ImageRegion& region, const hal::ClearValue& value, Band band) {
    const Format format = region.image->desc().format;
    const FormatInfo& info = describe(format);
    std::array<uint8_t, kMaxBlockBytes> texel{};
    if (!info.is_depth_stencil())
        pack_color(format, value.color, texel.data());
    if (info.depth.bits)
        pack_depth(format, value.depth, texel.data());
    if (info.stencil.bits)
        pack_stencil(format, value.stencil, texel.data());

    // Sources whose pitches are zero repeat: one texel fills the first row, and that row the rest.
    const Blocks target = blocks_of(region);
    const hal::Extent3D extent = extent_in_blocks(region);
    if (!extent.height || !extent.depth)
        return;
    uint8_t* first_row = target.row(Rows(extent, band).first, 0);
    copy_row(target, first_row, {}, texel.data() + chosen_aspect(region).offset / 8, extent.width);
    copy_blocks(target, {.data = first_row, .block_pitch = target.block_pitch}, extent, band);
}

} // namespace tepui::cpu
