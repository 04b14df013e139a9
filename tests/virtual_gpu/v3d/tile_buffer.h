#pragma once

#include "virtual_gpu/core/pixel_tests.h"
#include "virtual_gpu/v3d/frame.h"

namespace tepui::virtual_gpu::videocore6 {

// A load or a store.
struct TileTransfer {
    TileBuffer buffer;
    Tiling tiling;
    SampleChoice samples;
    ImageFormat format;
    bool reverses_channels, swaps_red_and_blue;
    uint32_t pitch, address;

    template <typename Record>
    static TileTransfer of(const Record& packet) {
        return {packet.buffer,
                packet.tiling,
                packet.samples,
                packet.format,
                packet.reverses_channels,
                packet.swaps_red_and_blue,
                packet.pitch,
                packet.address};
    }
};

// The samples of one tile. A colour is kept as floats or integers, rounded as its target's type would.
class Tile {
public:
    Tile(const Memory& memory, const RenderingMode& frame_mode,
         const std::array<TargetMode, kTargets>& target_modes);

    void move_to(uint32_t column, uint32_t row);
    // The part of the tile that is inside the frame.
    hal::Rect area() const;
    // Of a pixel's first sample. The pixel's place is in the frame.
    size_t index_of(uint32_t x, uint32_t y) const { return ((y - y_) * size.width + x - x_) * samples; }

    void clear_color(unsigned target, const void* packed);
    void clear_depth_stencil(const DepthClear& value);
    void lose_depth_stencil(bool depth, bool stencil);
    void load(const TileTransfer& transfer, bool makes_opaque);
    void store(const TileTransfer& transfer);

    // Clamps and rounds.
    Color fitted(unsigned target, Color color) const;
    uint32_t depth_in_units(double depth) const;

    const RenderingMode mode;
    const std::array<TargetMode, kTargets> targets;
    const Size size;
    const unsigned samples;
    std::array<std::vector<Color>, kTargets> colors;
    std::vector<DepthStencilSample> depth_stencil;

private:
    // Gives each texel of the image that the tile covers, and the index of its sample.
    template <typename Visitor>
    void for_each_texel(const TileTransfer& transfer, uint32_t texel_bytes, Visitor visit) const;
    Format color_format(const TileTransfer& transfer) const;
    uint32_t depth_texel_bytes(const TileTransfer& transfer) const;
    void load_depth_stencil(const TileTransfer& transfer);
    void store_depth_stencil(const TileTransfer& transfer);

    const Memory& memory_;
    uint32_t x_ = 0, y_ = 0;
};

// Rasterises and shades a run of one draw's primitives.
void draw_in_tile(Machine& machine, Tile& tile, std::span<const ListEntry> entries);

} // namespace tepui::virtual_gpu::videocore6
