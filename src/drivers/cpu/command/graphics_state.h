#pragma once

#include "drivers/cpu/command/commands.h"

namespace tepui::cpu {

// The drawing state as it was set, and what follows from it.
struct GraphicsState {
    hal::VertexLayout vertex_layout;
    std::array<hal::VertexBuffer, hal::kMaxVertexBuffers> vertex_buffers;
    hal::IndexBuffer index_buffer;
    hal::Viewport viewport;
    hal::Rect scissor{0, 0, INT32_MAX, INT32_MAX};
    hal::RasterState raster;
    hal::MultisampleState multisample;
    hal::DepthStencilState depth_stencil;
    hal::BlendState blend;

    VertexKey vertex_key(const Program& program) const;
    FragmentKey fragment_key(const Program& program, const TileLayout& layout, bool counts_samples) const;
    // All but the variants.
    DrawState draw_state(const PassCommand& pass) const;
    const VertexInputs* vertex_inputs(const Program& program, Arena& arena) const;
};

Box to_box(const hal::Rect& rect);

} // namespace tepui::cpu
