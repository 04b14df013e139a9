#pragma once

#include "virtual_gpu/core/texture.h"
#include "virtual_gpu/freedreno/surface.h"

namespace tepui::virtual_gpu::adreno {

// A descriptor in use: a texture with its sampler, a storage image, or a buffer.
class Image final : public Texture {
public:
    Image(Engine& engine, uint64_t descriptor_address, bool writes);

    void take_sampler(uint64_t address, Register<Address> borders);

    Rgba fetch(uint32_t level, uint32_t x, uint32_t y, uint32_t z) const override;
    // Null outside the image.
    uint8_t* find(uint32_t level, uint32_t x, uint32_t y, uint32_t z, uint32_t sample = 0) const;
    Rgba swizzled(const Rgba& texel) const;
    // Of a buffer, whatever its format.
    std::span<uint8_t> bytes() const;

    bool is_null() const { return elements() == 0; }
    uint32_t elements() const;
    // The layers or faces, or the slices of a level.
    uint32_t slices(uint32_t level) const;

    const ImageDescriptor descriptor;
    TexelFormat format;
    hal::CompareOp comparison = hal::CompareOp::Never;

private:
    const Surface& surface(uint32_t level, uint32_t z) const;
    Rgba read_border(uint64_t address) const;

    Engine& engine_;
    const bool writes_;
    bool is_partly_cached_ = false;
    mutable std::vector<std::pair<uint32_t, Surface>> last_surfaces_; // by level, with the slice plus one
};

} // namespace tepui::virtual_gpu::adreno
