#pragma once

#include "drivers/v3d/control_list.h"
#include "drivers/v3d/image.h"

namespace tepui::v3d {

// An image that each tile is loaded from, or stored to.
struct TileImage {
    TileBuffer buffer;
    ImageFormat format;
    Slice slice;
    SampleChoice samples = SampleChoice::First;
    bool swaps_red_and_blue = false;
};

// What the renderer does around a job's draws. Whatever a tile does not load starts with its clear value.
struct Frame {
    // By target; null where there is none.
    void set_targets(std::span<const ImageInfo* const> formats);
    Size size() const { return {area.x + area.width, area.y + area.height}; }
    Size tile() const { return tile_size(target_count, largest_target, is_multisampled); }
    Size tiles() const;
    // In tiles. The renderer takes whole ones.
    Size supertile() const;
    // Whether a store to it changes nothing outside the area.
    bool fits(const Slice& slice) const;

    ControlList binning_start() const;
    ControlList tile_program(bool has_draws) const;
    ControlList rendering_list(uint32_t tile_lists, const TileProgram& program) const;

    hal::Rect area; // in the images' own rows
    bool is_multisampled = false;
    uint32_t target_count = 1;
    TargetSize largest_target = TargetSize::Bits32;
    std::array<TargetMode, kTargets> targets{{{.type = TargetType::Unorm8}}};
    std::array<Color, kTargets> clear_colors; // as the tile buffer holds them
    DepthType depth_type = DepthType::Unorm24;
    DepthClear depth_clear;
    std::optional<bool> early_depth_is_greater; // if a draw tests depth early
    std::vector<TileImage> loads, stores;
};

} // namespace tepui::v3d
