#pragma once

#include "drivers/amd/hardware/registers_table.h"
#include "tepui/capabilities.h"
#include "tepui/resources.h"

namespace tepui::amd {

// An element is a texel, or a compressed format's block.
struct SurfaceShape {
    SwizzleMode mode = SwizzleMode::Linear;
    bool is_3d = false;
    uint32_t element_bytes = 4;
    uint32_t width = 1, height = 1; // in elements
    uint32_t levels = 1;
    uint32_t samples = 1;
    uint32_t pitch = 0; // of a linear surface that has one level, if it is not the least
};

// Where the hardware expects an image's levels. A *slab* is as many slices as a block is deep, with all their
// levels, the smallest first. Small levels share one block, the tail.
struct Surface {
    struct Level {
        uint64_t offset = 0; // in the slab
        uint32_t pitch = 0;  // in elements
        uint32_t rows = 0;
        bool is_in_tail = false;
    };

    Surface() = default;
    explicit Surface(const SurfaceShape& shape);

    uint64_t size(uint32_t slices) const;

    SurfaceShape shape;
    uint32_t block_bytes = 0; // which is also the alignment
    hal::Extent3D block;
    uint64_t slab_bytes = 0;
    std::array<Level, hal::kMaxMipLevels + 1> levels;
};

} // namespace tepui::amd
