#include "drivers/intel/hardware/layout.h"

#include "util/bits.h"

#include <algorithm>

namespace tepui::intel {

namespace {

constexpr uint32_t kRowAlignment = 64;
constexpr uint32_t kColumnBytes = 16; // of a Y tile
constexpr uint32_t kStencilTileSide = 64, kStencilBlockSide = 8;

// Each quad of pixels repeats for each sample. The bits of the sample's number go to x and y in turn.
Position interleave(Position pixel, uint32_t sample, uint32_t log2_samples) {
    const auto spread = [](uint32_t at, uint32_t bits, uint32_t count) {
        return (at & ~1u) << count | ((bits & 1) | (bits >> 1 & 2)) << 1 | (at & 1);
    };
    return {spread(pixel.x, sample, (log2_samples + 1) / 2), spread(pixel.y, sample >> 1, log2_samples / 2)};
}

// Blocks of 8 by 8 bytes in Morton order, in columns.
uint32_t within_stencil_tile(uint32_t x, uint32_t y) {
    const auto spread = [](uint32_t bits) { return (bits & 1) | (bits & 2) << 1 | (bits & 4) << 2; };
    const uint32_t block = x / kStencilBlockSide * kStencilBlockSide + y / kStencilBlockSide;
    return block * kStencilBlockSide * kStencilBlockSide + (spread(x) | spread(y) << 1);
}

} // namespace

Position tile_size(Tiling tiling) {
    constexpr Position kSizes[] = {{1, 1}, {128, 64}, {512, 8}, {128, 32}};
    return kSizes[static_cast<uint32_t>(tiling)];
}

Position Layout::level_size(uint32_t level) const {
    const FormatInfo& info = describe(format);
    Position size{divide_up(std::max(width >> level, 1u), info.block_width),
                  divide_up(std::max(height >> level, 1u), info.block_height)};
    if (interleaves_samples && log2_samples)
        size = interleave({align_up(size.x, 2), align_up(size.y, 2)}, 0, log2_samples);
    return is_row ? Position{align_up(size.x, kRowAlignment), 1}
                  : Position{align_up(size.x, alignment.x), align_up(size.y, alignment.y)};
}

Position Layout::level_origin(uint32_t level) const {
    Position origin;
    for (uint32_t earlier = 0; earlier < level; ++earlier) {
        if (is_row || earlier == 1)
            origin.x += level_size(earlier).x;
        else
            origin.y += level_size(earlier).y;
    }
    return origin;
}

Position Layout::locate(Position element, uint32_t layer, uint32_t sample) const {
    if (interleaves_samples)
        element = interleave(element, sample, log2_samples);
    else
        layer = (layer << log2_samples) + sample;
    (is_row ? element.x : element.y) += layer * layer_rows;
    return element;
}

uint64_t Layout::offset(Position element, uint32_t element_bytes) const {
    const uint64_t x = uint64_t{element.x} * element_bytes, y = element.y;
    const auto in_tiles = [&](uint32_t tile_width, Tiling kind, uint32_t within) {
        return (y / tile_size(kind).y * (pitch / tile_size(kind).x) + x / tile_width) * kTileBytes + within;
    };
    switch (tiling) {
    case Tiling::Y: {
        const auto [bytes, rows] = tile_size(Tiling::Y);
        return in_tiles(bytes, Tiling::Y,
                        (x % bytes / kColumnBytes * rows + y % rows) * kColumnBytes + x % kColumnBytes);
    }
    case Tiling::X: {
        const auto [bytes, rows] = tile_size(Tiling::X);
        return in_tiles(bytes, Tiling::X, y % rows * bytes + x % bytes);
    }
    case Tiling::W:
        return in_tiles(kStencilTileSide, Tiling::W,
                        within_stencil_tile(x % kStencilTileSide, y % kStencilTileSide));
    default: return y * pitch + x;
    }
}

} // namespace tepui::intel
