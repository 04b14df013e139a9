#include "drivers/vc4/tiling.h"

#include "util/bits.h"

#include <algorithm>

namespace tepui::vc4 {

namespace {

constexpr uint32_t kMicrotileBytes = 64;
constexpr uint32_t kSubtileSide = 4; // in microtiles
constexpr uint32_t kTileSide = 2 * kSubtileSide;

uint32_t microtile_width(uint32_t texel_size) {
    return texel_size == 4 ? 4 : 8;
}

uint32_t microtile_height(uint32_t texel_size) {
    return kMicrotileBytes / texel_size / microtile_width(texel_size);
}

uint32_t t_microtile(uint32_t x, uint32_t y, uint32_t tiles_in_row) {
    const uint32_t row = y / kTileSide;
    const bool runs_back = row % 2;
    const uint32_t column = runs_back ? tiles_in_row - 1 - x / kTileSide : x / kTileSide;
    // The subtiles go up, across and down; in a row that runs back, the tile is turned by half.
    const uint32_t right = x / kSubtileSide % 2 ^ runs_back, up = y / kSubtileSide % 2 ^ runs_back;
    const uint32_t subtile = (row * tiles_in_row + column) * 4 + 2 * right + (up ^ right);
    return (subtile * kSubtileSide + y % kSubtileSide) * kSubtileSide + x % kSubtileSide;
}

} // namespace

Surface::Surface(Tiling tiling, uint32_t width, uint32_t height, uint32_t texel_size)
    : tiling_(tiling), texel_size_(texel_size),
      microtile_width_log2_(std::countr_zero(microtile_width(texel_size))),
      microtile_height_log2_(std::countr_zero(microtile_height(texel_size))) {
    const uint32_t microtiles = tiling == Tiling::T ? kTileSide : 1;
    width_ = align_up(width, microtiles << microtile_width_log2_);
    height_ = tiling == Tiling::Raster ? height : align_up(height, microtiles << microtile_height_log2_);
}

Surface Surface::texture_level(uint32_t width, uint32_t height, uint32_t texel_size, uint32_t level) {
    if (level) {
        width = std::max(std::bit_ceil(width) >> level, 1u);
        height = std::max(std::bit_ceil(height) >> level, 1u);
    }
    return {texture_tiling(width, height, texel_size), width, height, texel_size};
}

uint32_t Surface::offset(uint32_t x, uint32_t y) const {
    if (tiling_ == Tiling::Raster)
        return y * pitch() + x * texel_size_;
    const uint32_t column = x >> microtile_width_log2_, row = y >> microtile_height_log2_;
    const uint32_t columns = width_ >> microtile_width_log2_;
    const uint32_t microtile =
        tiling_ == Tiling::T ? t_microtile(column, row, columns / kTileSide) : row * columns + column;
    const uint32_t texel = (y & low_bits(microtile_height_log2_)) << microtile_width_log2_ |
                           (x & low_bits(microtile_width_log2_));
    return microtile * kMicrotileBytes + texel * texel_size_;
}

Tiling texture_tiling(uint32_t width, uint32_t height, uint32_t texel_size) {
    const bool is_small = width <= kSubtileSide * microtile_width(texel_size) ||
                          height <= kSubtileSide * microtile_height(texel_size);
    return is_small ? Tiling::Lt : Tiling::T;
}

uint32_t texel_size(TexelType type) {
    return type == TexelType::Rgba8888 ? 4 : type == TexelType::Alpha ? 1 : 2;
}

} // namespace tepui::vc4
