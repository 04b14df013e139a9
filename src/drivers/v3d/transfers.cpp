// Copies that need no shader: a whole level through the formatting unit, and whole tiles through the tile
// buffer. The rest are left to meta.

#include "drivers/v3d/encoder.h"
#include "util/bits.h"

namespace tepui::v3d {
namespace {

using hal::Aspect;

constexpr uint32_t kMostResultPadding = 15;
constexpr int64_t kLargestPitch = (1 << 20) - 1;

// By the logarithm of a texel's size. The formatting unit copies floats unchanged, and takes no integers.
constexpr TexelType kFormattedTypes[] = {TexelType::R8, TexelType::R16Float, TexelType::R32Float,
                                         TexelType::Rgba16Float, TexelType::Rgba32Float};
constexpr ImageFormat kTileFormats[] = {ImageFormat::R8Uint, ImageFormat::R16Uint, ImageFormat::R32Uint,
                                        ImageFormat::Rg32Uint, ImageFormat::Rgba32Uint};

template <typename Code>
Code code_of(Tiling tiling) {
    return static_cast<Code>(static_cast<uint32_t>(Code::MicrotileLine) + static_cast<uint32_t>(tiling) -
                             static_cast<uint32_t>(Tiling::MicrotileLine));
}

const Image& image_of(const hal::ImageRegion& region) {
    return *static_cast<const Image*>(region.image);
}

Size size_of(const hal::ImageRegion& region) {
    const hal::Rect blocks = meta::blocks_of(region);
    return {blocks.width, blocks.height};
}

bool is_plain_color(const hal::ImageRegion& region) {
    return region.aspects == Aspect::Color && region.image->desc().samples == 1;
}

Piece piece_of(const hal::ImageRegion& region, uint32_t layer) {
    const hal::Rect blocks = meta::blocks_of(region);
    return {image_of(region).slice(Aspect::Color, region.level, region.offset.z + layer),
            static_cast<uint32_t>(blocks.x), static_cast<uint32_t>(blocks.y)};
}

Piece piece_of(const hal::BufferTexels& texels, uint32_t layer, uint32_t texel_bytes, Size size) {
    const gpu_base::Slice start =
        gpu_base::slice_of(texels.memory, texels.offset + layer * texels.layer_pitch);
    return {{{Tiling::Raster, texel_bytes, static_cast<uint32_t>(texels.row_pitch)},
             static_cast<uint32_t>(start.address()),
             start.buffer->handle(),
             size}};
}

bool has_usable_pitch(const hal::BufferTexels& texels) {
    return texels.row_pitch > 0 && texels.row_pitch <= kLargestPitch;
}

bool is_raster(const Piece& piece) {
    return piece.slice.surface.tiling == Tiling::Raster;
}

// Rows can start anywhere, so their piece can be anywhere in a frame.
Slice placed_at(const Piece& piece, uint32_t x, uint32_t y) {
    Slice slice = piece.slice;
    if (is_raster(piece))
        slice.address += slice.surface.offset_of(piece.x, piece.y) - slice.surface.offset_of(x, y);
    return slice;
}

// If one fails, the others can be copied again.
bool copies_all(uint32_t layers, FunctionRef<bool(uint32_t)> copy) {
    uint32_t layer = 0;
    while (layer < layers && copy(layer))
        ++layer;
    return layer == layers;
}

} // namespace

bool Encoder::copy_by_formatting(const Piece& to, const Piece& from, Size size) {
    const Surface &result = to.slice.surface, &source = from.slice.surface;
    const uint32_t bytes = result.texel_bytes,
                   padding = is_uif(result.tiling) ? result.padding_below(size.height) : 0;
    const Slice start = placed_at(from, 0, 0);
    if (is_raster(to) || size != to.slice.size || padding > kMostResultPadding ||
        (is_raster(from) ? source.pitch % bytes || start.address % bytes : from.x || from.y))
        return false;
    const Formatting job{.type = kFormattedTypes[std::countr_zero(bytes)],
                         .source_tiling =
                             is_raster(from) ? SourceTiling::Raster : code_of<SourceTiling>(source.tiling),
                         .result_padding = padding,
                         .source = start.address,
                         .source_pitch = is_raster(from) ? source.pitch / bytes : source.pitch,
                         .result_tiling = code_of<ResultTiling>(result.tiling),
                         .result = to.slice.address,
                         .width = size.width,
                         .height = size.height};
    log_record(job);
    own_.jobs.emplace_back(FormattingJob{job, to.slice.handle, from.slice.handle});
    return true;
}

// A tiled image must be at its own place in the frame.
bool Encoder::copy_by_tiles(const Piece& to, const Piece& from, Size size) {
    const Piece origin = !is_raster(to) ? to : !is_raster(from) ? from : Piece{};
    if (!is_raster(from) && (from.x != origin.x || from.y != origin.y))
        return false;
    const uint32_t bytes = to.slice.surface.texel_bytes;
    const ImageInfo* format = image_info(kTileFormats[std::countr_zero(bytes)]);
    Frame frame{
        .area = {static_cast<int32_t>(origin.x), static_cast<int32_t>(origin.y), size.width, size.height}};
    frame.set_targets({&format, 1});
    frame.loads.push_back({TileBuffer::Target0, format->image_format, placed_at(from, origin.x, origin.y)});
    frame.stores.push_back({TileBuffer::Target0, format->image_format, placed_at(to, origin.x, origin.y)});
    if (frame.fits(to.slice)) {
        add_job(frame, {});
        return true;
    }
    if (!is_raster(to))
        return false;
    // The whole tiles go to rows of our own first.
    const uint32_t x = origin.x % (frame.tile().width * frame.supertile().width),
                   y = origin.y % (frame.tile().height * frame.supertile().height);
    const Size whole{x + size.width, y + size.height};
    const Upload rows = upload(whole.width * whole.height * bytes, bytes);
    const Slice staging{
        {Tiling::Raster, bytes, whole.width * bytes}, static_cast<uint32_t>(rows.address), 0, whole};
    return copy_by_tiles({staging}, {from.slice, from.x - x, from.y - y}, whole) &&
           copy_by_tiles(to, {staging, x, y}, size);
}

bool Encoder::copy_piece(const Piece& to, const Piece& from, Size size) {
    return to.slice.surface.texel_bytes == from.slice.surface.texel_bytes &&
           (copy_by_formatting(to, from, size) || copy_by_tiles(to, from, size));
}

const Image& Encoder::refresh_tiled_copy(const View& view) {
    const Image &rows = view.storage(), &tiled = rows.tiled_copy(device_);
    const hal::ViewDesc& desc = view.desc();
    if (!own_.copied_views.insert(&view).second)
        return tiled;
    for (uint32_t level = desc.first_level; level < desc.first_level + desc.level_count; ++level) {
        const uint32_t layers = desc.dim == ir::Dim::D3 ? rows.level_extent(level).depth : desc.layer_count;
        for (uint32_t layer = desc.first_layer; layer < desc.first_layer + layers; ++layer) {
            const Slice from = rows.slice(desc.aspect, level, layer);
            copy_piece({tiled.slice(desc.aspect, level, layer)}, {from}, from.size);
        }
    }
    own_.binner_must_wait = true;
    return tiled;
}

hal::ImageRegion Encoder::stencil_as_color(const hal::ImageRegion& region) {
    const Ref<Image> color = image_of(region).stencil_as_color();
    keep(color);
    return {color.get(), region.level, Aspect::Color, region.offset, region.extent};
}

void Encoder::copy_image(const hal::ImageRegion& to, const hal::ImageRegion& from) {
    const auto copy_layer = [&](uint32_t layer) {
        return copy_piece(piece_of(to, layer), piece_of(from, layer), size_of(from));
    };
    if (is_plain_color(from) && copies_all(from.extent.depth, copy_layer))
        return;
    hal::ImageRegion rest = from;
    rest.aspects.set(Aspect::Stencil, false);
    vulkan_tier::Encoder::copy_image(to, rest);
    if (from.aspects.has(Aspect::Stencil))
        vulkan_tier::Encoder::copy_image(stencil_as_color(to), stencil_as_color(from));
}

void Encoder::copy_buffer_to_image(const hal::ImageRegion& to, const hal::BufferTexels& from) {
    const auto copy_layer = [&](uint32_t layer) {
        const Piece result = piece_of(to, layer);
        return copy_piece(result, piece_of(from, layer, result.slice.surface.texel_bytes, size_of(to)),
                          size_of(to));
    };
    if (!is_plain_color(to) || !has_usable_pitch(from) || !copies_all(to.extent.depth, copy_layer))
        vulkan_tier::Encoder::copy_buffer_to_image(to.aspects == Aspect::Stencil ? stencil_as_color(to) : to,
                                                   from);
}

void Encoder::copy_image_to_buffer(const hal::BufferTexels& to, const hal::ImageRegion& from) {
    const auto copy_layer = [&](uint32_t layer) {
        const Piece source = piece_of(from, layer);
        return copy_piece(piece_of(to, layer, source.slice.surface.texel_bytes, size_of(from)), source,
                          size_of(from));
    };
    if (!is_plain_color(from) || !has_usable_pitch(to) || !copies_all(from.extent.depth, copy_layer))
        vulkan_tier::Encoder::copy_image_to_buffer(to, from);
}

} // namespace tepui::v3d
