#pragma once

#include "drivers/intel/hardware/state_table.h"
#include "format/format.h"

namespace tepui::intel {

constexpr uint32_t kTileBytes = 4096;

// In elements: texels, samples that are interleaved, or compressed blocks.
struct Position {
    uint32_t x = 0, y = 0;
};

// Where a surface's texels are. Level 1 is below level 0, and the rest run down on its right; layers and
// slices repeat that picture downwards. A linear surface of one dimension has them all in a row instead.
struct Layout {
    Format format = Format::Undefined;
    Tiling tiling = Tiling::Linear;
    bool is_row = false;
    uint32_t width = 1, height = 1; // of level 0, in texels
    uint32_t log2_samples = 0;
    bool interleaves_samples = false; // else each sample is a layer
    Position alignment{4, 4};         // of levels
    uint32_t pitch = 0;               // in bytes; for W tiling, twice the width
    uint32_t layer_rows = 0;          // or elements, in a row

    // With its alignment.
    Position level_size(uint32_t level) const;
    Position level_origin(uint32_t level) const;
    // Of a texel or a block, from its level's origin.
    Position locate(Position element, uint32_t layer, uint32_t sample) const;
    uint64_t offset(Position element, uint32_t element_bytes) const;
};

// The bytes of pitch and the rows that a tile takes.
Position tile_size(Tiling tiling);

} // namespace tepui::intel
