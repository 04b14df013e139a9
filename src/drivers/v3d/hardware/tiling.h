#pragma once

#include "drivers/v3d/hardware/packets_table.h"

#include <array>
#include <optional>

// Where texels lie. A microtile is 64 bytes of them, and a block is two by two microtiles. UIF has columns
// that are four blocks wide. A compressed format's block counts as a texel here.
namespace tepui::v3d {

constexpr unsigned kTargets = 4;
constexpr unsigned kSamples = 4; // which lie in memory as two by two texels
constexpr unsigned kMostLevels = 15;
constexpr uint32_t kPageBytes = 4096;
// What the binner takes for each tile at first, and what it needs beyond that before the kernel can add more.
constexpr uint32_t kTileListBytes = 64, kTileStateBytes = 256, kSpareListBytes = 2 * kPageBytes;

struct Size {
    uint32_t width = 1, height = 1;

    bool operator==(const Size&) const = default;
};

Size microtile_size(uint32_t texel_bytes);
// Of the tile buffer, in pixels.
Size tile_size(uint32_t targets, TargetSize largest, bool is_multisampled);

constexpr bool is_uif(Tiling tiling) {
    return tiling >= Tiling::Uif;
}

// One slice of one level.
struct Surface {
    Tiling tiling = Tiling::Raster;
    uint32_t texel_bytes = 4;
    uint32_t pitch = 0; // the bytes in a raster row, or the rows of blocks in a UIF column

    uint32_t offset_of(uint32_t x, uint32_t y) const;
    // Of UIF: how many rows of blocks it has beyond those of an image of this height.
    uint32_t padding_below(uint32_t height) const;
    bool operator==(const Surface&) const = default;
};

struct Level {
    Surface surface;
    Size size;           // that decides its layout
    uint32_t before = 0; // how far before level 0 it starts
    uint64_t slice_bytes = 0;
};

struct MipChain {
    Size size;
    uint32_t depth = 1; // of a 3D image
    uint32_t levels = 1;
    uint32_t texel_bytes = 4;
    Size block;          // of a compressed format
    bool is_row = false; // a 1D image, which is raster
    // Makes level 0 UIF, whatever its size.
    struct Top {
        uint32_t padding;
        bool has_xor;
    };
    std::optional<Top> top;
};

// As the texture unit infers it.
std::array<Level, kMostLevels> lay_out(const MipChain& chain);

} // namespace tepui::v3d
