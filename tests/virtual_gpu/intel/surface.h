#pragma once

#include "drivers/intel/hardware/formats.h"
#include "drivers/intel/hardware/layout.h"
#include "virtual_gpu/core/pixel_tests.h"
#include "virtual_gpu/intel/machine.h"

namespace tepui::intel::model {

using virtual_gpu::Rgba;

struct Texel {
    uint32_t x = 0, y = 0, layer = 0, level = 0, sample = 0;
};

class Surface {
public:
    Surface(const Machine& machine, const SurfaceState& fields);

    bool is_null() const { return state.kind == SurfaceKind::Null; }
    bool is_buffer() const { return state.kind == SurfaceKind::Buffer; }
    // Faults unless the format has that FormatUse.
    void require(uint8_t use, const char* verb) const;
    hal::Extent3D extent(uint32_t level) const; // the depth counts the layers, if it is not 3D
    uint32_t element_count() const;             // of a buffer

    // Of the block that holds the texel. Layers count from the surface's start, not the view's.
    uint8_t* bytes(const Texel& texel) const;
    Rgba read(const Texel& texel) const;
    // From the format's channels to the shader's.
    Rgba swizzled(const Rgba& channels) const;

    const SurfaceState state;
    Layout layout;
    const FormatInfo* info = nullptr;
    Swizzle4 own_swizzle = kIdentitySwizzle; // of formats such as luminance

private:
    const Machine& machine_;
    uint8_t uses_ = 0;
    std::array<Position, hal::kMaxMipLevels + 1> origins_;
    mutable std::span<uint8_t> memory_;
};

// As the vertex fetcher reads it.
Format vertex_format(const Machine& machine, uint32_t code);

} // namespace tepui::intel::model
