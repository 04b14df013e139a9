#pragma once

#include <cstdint>

namespace tepui::ir {
struct ImageShape;
}

namespace tepui::gl {

// The fixed functions know the first five, which are in rising order of priority.
enum class TextureTarget : uint8_t {
    D1,
    D2,
    Rectangle,
    D3,
    Cube,
    D1Array,
    D2Array,
    CubeArray,
    Buffer,
    D2Multisample,
    D2MultisampleArray,
    External,
};
constexpr unsigned kFixedTargetCount = 5;
constexpr unsigned kTextureTargetCount = 12;

// The target that a sampler or an image of a shader reads.
TextureTarget texture_target(const ir::ImageShape& shape);

} // namespace tepui::gl
