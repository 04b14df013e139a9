#pragma once

#include "drivers/freedreno/hardware/descriptors_table.h"
#include "format/format.h"

// Where the texture unit expects an image's levels. Each layer holds all of its levels, and each level of a
// volume all of its slices. A texel's samples lie side by side.
namespace tepui::freedreno {

constexpr uint32_t kPitchUnit = 64, kLayerUnit = 4096;
constexpr uint32_t kBufferWidthBits = 15, kFirstElementShift = 9;

// One layer or slice of a level.
struct LevelPlace {
    uint64_t offset = 0;
    uint32_t pitch = 0;
    uint32_t rows = 0; // of blocks, with the padding
    uint64_t layer_pitch = 0;
    Tiling tiling = Tiling::Linear;
};

// These have tiles of their own, so no other format can view them.
bool has_two_byte_channels(const FormatInfo& format);
// What a tiled image's rows and pitch are multiples of.
uint32_t tile_rows(const FormatInfo& format, uint32_t samples);
uint32_t tile_pitch(const FormatInfo& format, uint32_t samples);

// Counts from the descriptor's first level.
LevelPlace place_of_level(const ImageDescriptor& image, const FormatInfo& format, uint32_t level);

} // namespace tepui::freedreno
