#pragma once

#include "virtual_gpu/core/pixel_tests.h"

// The models' texture filter. A model supplies the layout and the formats, and decodes its sampler.
namespace tepui::virtual_gpu {

using TexCoord = std::array<float, 3>; // normalised, or a cube's direction

// A place in one slice of a texture.
struct Lookup {
    TexCoord coord{};                // of a cube, inside the face
    uint32_t slice = 0;              // the array's layer; of a cube, six times that plus the face
    std::array<int32_t, 3> offset{}; // in texels
    float reference = 0;             // for the sampler's comparison, whose result is in every channel
};

uint32_t cube_face(const TexCoord& direction);
// Along the face's s and t, and out of it.
TexCoord turn_to_face(const TexCoord& direction, uint32_t face);
// s and t run from -1 to 1.
TexCoord direction_through(float s, float t, uint32_t face);
Lookup cube_lookup(const TexCoord& direction, uint32_t layer = 0);
// How the place in the face changes as the direction does.
TexCoord cube_gradient(const TexCoord& direction, const TexCoord& change);

// The texel at (x, y) in a block of any colour format, with sRGB decoded. Integers are passed as their bits.
Rgba read_texel(Format format, const uint8_t* block, uint32_t x = 0, uint32_t y = 0);

class Texture {
public:
    virtual ~Texture() = default;
    // Inside the level. z is a 3D slice, or Lookup::slice, with faces in the order +x, -x, +y, -y, +z, -z.
    virtual Rgba fetch(uint32_t level, uint32_t x, uint32_t y, uint32_t z) const = 0;

    // At one of the pixels of a quad, which come row by row. No bias is applied. On a cube, the others are
    // projected on the plane of that one's face.
    float level_of_detail(const std::array<TexCoord, 4>& quad, unsigned pixel) const;
    // From the changes of Lookup::coord.
    float level_of_detail(const TexCoord& dx, const TexCoord& dy) const;
    // Adds the sampler's bias and applies its limits. Nearest filtering keeps a texel's bits.
    Rgba sample(const Lookup& lookup, float lod) const;
    Rgba sample(TexCoord coord, float lod) const;
    // One channel of the four texels that a linear filter would take, in the APIs' order.
    Rgba gather(const Lookup& lookup, unsigned channel, uint32_t level = 0) const;

    ir::Dim dim = ir::Dim::D2; // D1, D2, D3 or Cube
    hal::Extent3D extent;
    uint32_t levels = 1;
    hal::SamplerDesc sampler; // with a border of floats
};

} // namespace tepui::virtual_gpu
