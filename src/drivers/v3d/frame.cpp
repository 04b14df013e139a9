// The lists that a job's draws stand between.

#include "drivers/v3d/frame.h"

#include "util/bits.h"

namespace tepui::v3d {
namespace {

// Of a frame, along each axis.
constexpr uint32_t kMostSupertiles = 15;

template <typename Packet>
Packet packet_for(const TileImage& image) {
    return {.buffer = image.buffer,
            .tiling = image.slice.surface.tiling,
            .samples = image.samples,
            .format = image.format,
            .swaps_red_and_blue = image.swaps_red_and_blue,
            .pitch = image.slice.surface.pitch,
            .address = image.slice.address};
}

void add_clear_color(ControlList& list, uint32_t target, TargetSize size, const Color& color) {
    const auto bits = [&](unsigned start, unsigned count) {
        return read_bits(color.bits.data(), start, count);
    };
    list.add(ClearColorStart{target, bits(0, 32), bits(32, 24)});
    if (size >= TargetSize::Bits64)
        list.add(ClearColorMiddle{target, bits(56, 32), bits(88, 24)});
    if (size == TargetSize::Bits128)
        list.add(ClearColorEnd{target, bits(112, 16)});
}

} // namespace

void Frame::set_targets(std::span<const ImageInfo* const> formats) {
    for (uint32_t index = 0; index < formats.size(); ++index) {
        const ImageInfo* info = formats[index];
        targets[index] = {.type = TargetType::Unorm8};
        if (!info)
            continue;
        const bool is_widened =
            info->type == TargetType::Float16 && describe(info->format).color[0].type == ChannelType::Unorm;
        targets[index] = {info->size, info->type,
                          !is_float(info->type) ? TargetClamp::Integer
                          : is_widened          ? TargetClamp::Normalized
                                                : TargetClamp::None};
        target_count = index + 1;
        largest_target = std::max(largest_target, info->size);
    }
}

Size Frame::tiles() const {
    return {divide_up(size().width, tile().width), divide_up(size().height, tile().height)};
}

Size Frame::supertile() const {
    return {divide_up(tiles().width, kMostSupertiles), divide_up(tiles().height, kMostSupertiles)};
}

// Rows are stored up to the frame's edge, and tiled images in whole microtiles.
bool Frame::fits(const Slice& slice) const {
    const Size unit =
        slice.surface.tiling == Tiling::Raster ? Size{} : microtile_size(slice.surface.texel_bytes);
    return area.x % (tile().width * supertile().width) == 0 &&
           area.y % (tile().height * supertile().height) == 0 &&
           (size().width == slice.size.width || size().width % unit.width == 0) &&
           (size().height == slice.size.height || size().height % unit.height == 0);
}

ControlList Frame::binning_start() const {
    ControlList list;
    list.add(LayerCount{1});
    list.add(BinningMode{.targets = target_count,
                         .largest_target = largest_target,
                         .multisampled = is_multisampled,
                         .width = size().width,
                         .height = size().height});
    list.add(FlushVertexCache{});
    list.set(OcclusionCounter{});
    list.add(StartBinning{});
    return list;
}

// A tile leaves the buffer cleared for the next.
ControlList Frame::tile_program(bool has_draws) const {
    ControlList list;
    list.add(BeginCurrentTile{});
    for (const TileImage& image : loads)
        list.add(packet_for<LoadTile>(image));
    list.add(EndLoads{});
    if (has_draws) {
        list.add(TileListStart{ListedPrimitive::Triangles});
        list.add(SetInstance{});
    }
    list.add(DrawTileList{});
    for (const TileImage& image : stores)
        list.add(packet_for<StoreTile>(image));
    if (stores.empty())
        list.add(StoreTile{TileBuffer::None});
    list.add(ClearTile{true, true});
    list.add(EndTile{});
    list.add(Return{});
    return list;
}

ControlList Frame::rendering_list(uint32_t tile_lists, const TileProgram& program) const {
    ControlList list;
    list.add(RenderingMode{target_count, size().width, size().height, largest_target, is_multisampled,
                           early_depth_is_greater.value_or(false), !early_depth_is_greater, depth_type});
    TargetModes modes;
    for (uint32_t index = 0; index < target_count; ++index) {
        add_clear_color(list, index, targets[index].size, clear_colors[index]);
        pack(targets[index], &modes.modes, index * TargetMode::kBits);
    }
    list.add(modes);
    list.add(depth_clear);
    list.add(TileListMode{});
    list.add(TileListBase{tile_lists});
    const auto [width, height] = supertile();
    const uint32_t columns = divide_up(tiles().width, width), rows = divide_up(tiles().height, height);
    list.add(SupertileMode{width, height, columns, rows, tiles().width, tiles().height});
    // The first of two empty tiles clears the buffer. Only after both do the QPUs know the targets' new
    // types.
    for (bool is_first : {true, false}) {
        list.add(BeginTile{});
        list.add(EndLoads{});
        list.add(StoreTile{TileBuffer::None});
        if (is_first)
            list.add(ClearTile{true, true});
        list.add(EndTile{});
    }
    list.add(FlushVertexCache{});
    list.add(program);
    for (uint32_t row = area.y / (height * tile().height); row < rows; ++row) {
        for (uint32_t column = area.x / (width * tile().width); column < columns; ++column)
            list.add(RenderSupertile{column, row});
    }
    list.add(EndRendering{});
    return list;
}

} // namespace tepui::v3d
