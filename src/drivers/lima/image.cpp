#include "drivers/lima/image.h"

#include "drivers/lima/hardware.h"
#include "util/bits.h"

namespace tepui::lima {

namespace {

// Puts a zero above each of four bits.
constexpr uint32_t spread(uint32_t bits) {
    bits = (bits | bits << 2) & 0x33;
    return (bits | bits << 1) & 0x55;
}

} // namespace

Image::Image(const hal::ImageDesc& desc) : gles2_tier::Image(desc) {
    for (uint32_t level = 0; level < desc.levels; ++level) {
        const hal::Extent3D extent = level_extent(level);
        uint64_t row_pitch = uint64_t{align_up(extent.width, kTileSize)} * describe(desc.format).block_bytes;
        if (desc.row_pitch > row_pitch && desc.row_pitch % kLinearPitchUnit == 0 &&
            desc.row_pitch <= kMaxLinearPitch)
            row_pitch = desc.row_pitch;
        levels_.push_back({size_, row_pitch, row_pitch * align_up(extent.height, kTileSize)});
        size_ += levels_.back().layer_pitch * extent.depth * desc.layers;
    }
}

hal::MemoryRequirements Image::requirements() const {
    return {size_, kAlignment};
}

// Within a tile, the bits of y alternate with those of x ^ y.
Image::Run Image::locate(uint32_t level, uint32_t layer, uint32_t x, uint32_t y) const {
    const hal::LevelLayout& rows = levels_[level];
    const uint32_t texel_size = describe(desc().format).block_bytes;
    const uint64_t start = rows.offset + layer * rows.layer_pitch;
    if (desc().linear)
        return {static_cast<uint32_t>(start + y * rows.row_pitch + x * texel_size), desc().extent.width - x};
    const uint32_t within = spread((x ^ y) % kTileSize) | spread(y % kTileSize) << 1;
    const uint32_t in_row = (x - x % kTileSize) * kTileSize + within;
    return {static_cast<uint32_t>(start + (y - y % kTileSize) * rows.row_pitch + in_row * texel_size), 1};
}

uint32_t address_of(const gles2_tier::View& view, uint32_t level) {
    const gles2_tier::Image& image = view.source();
    return static_cast<uint32_t>(image.storage.address()) +
           image.locate(view.desc().first_level + level, view.desc().first_layer, 0, 0).offset;
}

hal::Extent3D extent_of(const gles2_tier::View& view) {
    return view.image()->level_extent(view.desc().first_level);
}

Writeback writeback_to(const gles2_tier::View& view) {
    const ImageFormat& format = *find_image_format(view.desc().format);
    const bool is_linear = view.image()->desc().linear;
    const auto row_pitch = static_cast<uint32_t>(view.image()->layout(view.desc().first_level).row_pitch);
    return {.source = describe(format.format).is_depth_stencil() ? WritebackSource::DepthStencil
                                                                 : WritebackSource::Color,
            .address = address_of(view),
            .format = format.pixel.value_or(PixelFormat::Argb8888),
            .layout = is_linear ? PixelLayout::Linear : PixelLayout::Tiled,
            .pitch = is_linear ? row_pitch / kLinearPitchUnit : divide_up(extent_of(view).width, kTileSize),
            .swap_red_blue = format.swap_red_blue};
}

} // namespace tepui::lima
