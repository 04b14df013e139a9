#pragma once

#include "drivers/vc4/packets_table.h"

// Images are made of microtiles of 64 bytes. An LT image has them in rows. A T image groups them, four by
// four, into subtiles, and those, two by two, into tiles of a page, which snake up the image.
namespace tepui::vc4 {

constexpr uint32_t kTileSize = 64; // pixels that are rendered together, each way
constexpr uint32_t kMaxTextureSize = 2048;
constexpr uint32_t kTextureAlignment = 4096; // of level 0

// One level of an image in memory.
class Surface {
public:
    Surface() = default;
    Surface(Tiling tiling, uint32_t width, uint32_t height, uint32_t texel_size);
    // The texture unit chooses the tiling, and pads each level after the first to powers of two.
    static Surface texture_level(uint32_t width, uint32_t height, uint32_t texel_size, uint32_t level);

    Tiling tiling() const { return tiling_; }
    uint32_t texel_size() const { return texel_size_; }
    uint32_t pitch() const { return width_ * texel_size_; }
    uint32_t size() const { return pitch() * height_; }
    // Texels lie side by side in runs that start at multiples of this.
    uint32_t run_length() const { return tiling_ == Tiling::Raster ? width_ : 1u << microtile_width_log2_; }
    uint32_t offset(uint32_t x, uint32_t y) const;

private:
    Tiling tiling_ = Tiling::Raster;
    uint32_t width_ = 0, height_ = 0; // padded
    uint32_t texel_size_ = 0;
    uint32_t microtile_width_log2_ = 0, microtile_height_log2_ = 0;
};

// The tiling that the texture unit expects.
Tiling texture_tiling(uint32_t width, uint32_t height, uint32_t texel_size);

uint32_t texel_size(TexelType type);

} // namespace tepui::vc4
