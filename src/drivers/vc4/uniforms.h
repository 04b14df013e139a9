#pragma once

#include "drivers/vc4/compiler/compile.h"
#include "drivers/vc4/image.h"

// Much of the state reaches the hardware through the shaders' streams of uniforms.
namespace tepui::vc4 {

constexpr float kSubpixels = 16;

// From normalised coordinates to subpixels from the viewport's centre, and to depth.
struct ViewportTransform {
    explicit ViewportTransform(const gles2_tier::State& state);

    std::array<float, 3> scale;
    float depth_offset;
};

struct StencilWords {
    std::array<uint32_t, 3> words{};
    unsigned count = 0;
};

StencilWords stencil_setup(const gles2_tier::State& state, hal::Topology topology);

Wrap wrap_of(const gles2_tier::Texture& texture, unsigned axis);

struct UniformSources {
    gles2_tier::Device& device;
    const gles2_tier::State& state;
    hal::Topology topology;
    Format color;
};

// Appends what the kernel wants for a shader: the index of a buffer for each lookup, and then the uniforms.
void write_uniforms(const UniformSources& sources, const Binary& binary, std::span<const uint8_t> table,
                    std::vector<uint32_t>& stream);

} // namespace tepui::vc4
