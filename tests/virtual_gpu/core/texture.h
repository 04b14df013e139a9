#pragma once

#include "virtual_gpu/core/pixel_tests.h"

// The models' texture filter. A model supplies the layout and the formats, and decodes its sampler.
namespace tepui::virtual_gpu {

using TexCoord = std::array<float, 3>; // normalised, or a cube's direction

class Texture {
public:
    virtual ~Texture() = default;
    // Inside the level. z is a slice, or a cube's face in the order +x, -x, +y, -y, +z, -z.
    virtual Rgba fetch(uint32_t level, uint32_t x, uint32_t y, uint32_t z) const = 0;

    // Of the pixels of a quad, row by row. No bias is applied.
    float level_of_detail(const std::array<TexCoord, 4>& quad) const;
    // Adds the sampler's bias and applies its limits. Cubes have seams.
    Rgba sample(TexCoord coord, float lod) const;

    ir::Dim dim = ir::Dim::D2; // D1, D2, D3 or Cube
    hal::Extent3D extent;
    uint32_t levels = 1;
    hal::SamplerDesc sampler; // with a border of floats
};

} // namespace tepui::virtual_gpu
