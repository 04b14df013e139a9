#pragma once

#include "virtual_gpu/core/texture.h"
#include "virtual_gpu/lima/jobs.h"

namespace tepui::virtual_gpu::mali {

// In texels, within an image of tiles of 16 by 16.
uint32_t tiled_position(uint32_t x, uint32_t y, uint32_t tiles_across);

class BoundTexture : public Texture {
public:
    BoundTexture(const JobContext& job, uint32_t descriptor_address);

    Rgba fetch(uint32_t level, uint32_t x, uint32_t y, uint32_t z) const override;

private:
    void decode_sampler();

    const Memory& memory_;
    TextureDescriptor descriptor_;
    Format format_ = Format::Undefined;
    Swizzle4 swizzle_;
    std::vector<uint32_t> level_addresses_;
};

} // namespace tepui::virtual_gpu::mali
