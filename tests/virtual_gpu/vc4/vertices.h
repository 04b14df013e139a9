#pragma once

#include "virtual_gpu/core/rasterizer.h"
#include "virtual_gpu/vc4/frame.h"

namespace tepui::vc4 {

constexpr unsigned kSubpixelBits = 4;

struct ShadedVertex {
    virtual_gpu::WindowVertex position;
    int depth_side = 0; // -1 before the near plane, 1 beyond the far one
    float point_size = 0;
    std::vector<float> varyings;
};

// The window depths of the near and far planes.
virtual_gpu::DepthRange clip_depths(const DrawState& state);

// Runs the coordinate shader, whose results the binner clips by, and the vertex shader, which must agree.
std::vector<ShadedVertex> shade_vertices(const Draw& draw, std::span<const uint32_t> indices,
                                         const virtual_gpu::Memory& memory, virtual_gpu::Usage& usage);

} // namespace tepui::vc4
