#pragma once

#include "drivers/cpu/command/commands.h"

namespace tepui::cpu {

// The drawing state as it was set, and what follows from it.
struct GraphicsState {
    GraphicsState() { scissors.fill({0, 0, INT32_MAX, INT32_MAX}); }

    hal::VertexLayout vertex_layout;
    std::array<hal::VertexBuffer, hal::kMaxVertexBuffers> vertex_buffers;
    hal::IndexBuffer index_buffer;
    hal::TessellationState tessellation;
    std::array<hal::Viewport, hal::kMaxViewports> viewports;
    std::array<hal::Rect, hal::kMaxViewports> scissors;
    hal::RasterState raster;
    hal::MultisampleState multisample;
    hal::DepthStencilState depth_stencil;
    hal::BlendState blend;

    // Of what is rasterised. Returns whether that changes what follows.
    bool set_topology(hal::Topology topology) {
        const bool matters = raster.line_mode != hal::LineMode::Default || raster.smooth_points;
        return std::exchange(topology_, topology) != topology && matters;
    }

    VertexKey vertex_key(const Program& program) const;
    FragmentKey fragment_key(const Program& program, const TileLayout& layout, bool counts_samples) const;
    DrawState draw_state(const PassCommand& pass, const VertexVariant& vertex,
                         const FragmentVariant& fragment, unsigned viewport_index) const;
    const VertexInputs* vertex_inputs(const Program& program, Arena& arena) const;

private:
    // As what the primitives may be drawn.
    Flags<hal::PolygonMode> drawn_modes() const;
    bool is_multisampled(const TileLayout& layout) const;

    hal::Topology topology_ = hal::Topology::Triangles;
};

Box to_box(const hal::Rect& rect);

} // namespace tepui::cpu
