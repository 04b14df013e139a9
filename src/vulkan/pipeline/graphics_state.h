#pragma once

#include "tepui/state.h"
#include "vulkan/api.h"

namespace tepui::vk {

struct VertexInput {
    hal::VertexLayout layout;
    std::array<uint32_t, hal::kMaxVertexBuffers> divisors{};
    uint32_t buffer_count = 0; // up to the last that an attribute reads

    void add_attribute(uint32_t location, uint32_t buffer, VkFormat format, uint32_t offset);
    void set_rate(uint32_t buffer, VkVertexInputRate rate, uint32_t divisor);
};

// All that a pipeline or a command can set, in the driver interface's terms where it has them. Where several
// of Vulkan's states make one of the interface's, they are kept apart, and the effective_ functions join
// them.
struct GraphicsState {
    VertexInput vertex_input;
    std::array<uint32_t, hal::kMaxVertexBuffers> strides{};
    hal::Topology topology = hal::Topology::Triangles;
    bool primitive_restart = false;
    hal::TessellationState tessellation = {.reverses_winding = true};

    uint32_t viewport_count = 1;
    std::array<hal::Viewport, hal::kMaxViewports> viewports;
    std::array<hal::Rect, hal::kMaxViewports> scissors;
    hal::RasterState raster;
    std::optional<bool> depth_clip; // without it, clamping turns clipping off
    bool line_stipple_enabled = false;

    uint32_t samples = 1;
    float min_sample_shading = 0;
    hal::MultisampleState multisample;
    hal::DepthStencilState depth_stencil;

    hal::BlendState blend;
    bool logic_op_enabled = false;
    hal::LogicOp logic_op = hal::LogicOp::Copy;
    uint8_t color_writes = 0xff; // a bit for each attachment

    // Wide points and lines stop at the viewport's edge.
    hal::Rect effective_scissor(uint32_t index) const;
    hal::RasterState effective_raster() const;
    hal::MultisampleState effective_multisample() const;
    hal::BlendState effective_blend() const;

    void set_topology(VkPrimitiveTopology value);
    void set_domain_origin(VkTessellationDomainOrigin origin) {
        tessellation.reverses_winding = origin == VK_TESSELLATION_DOMAIN_ORIGIN_UPPER_LEFT;
    }
    void set_viewports(uint32_t first, std::span<const VkViewport> values);
    void set_scissors(uint32_t first, std::span<const VkRect2D> values);
    void set_cull_mode(VkCullModeFlags mode);
    void set_front_face(VkFrontFace face) { raster.front_is_positive = face == VK_FRONT_FACE_CLOCKWISE; }
    void set_polygon_mode(VkPolygonMode mode) {
        raster.polygon_mode.fill(static_cast<hal::PolygonMode>(mode));
    }
    void set_provoking_vertex(VkProvokingVertexModeEXT mode) {
        raster.provoking_vertex_last = mode == VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT;
    }
    void set_line_mode(VkLineRasterizationModeEXT mode);
    void enable_depth_bias(bool enabled);
    void set_color_writes(std::span<const VkBool32> enables);
};

hal::Rect to_rect(const VkRect2D& rect);
void set_stencil_ops(hal::StencilFace& face, VkStencilOp fail, VkStencilOp pass, VkStencilOp depth_fail,
                     VkCompareOp compare);
// Also says whether an advanced operation replaces the equations.
void set_equations(hal::AttachmentBlend& blend, const VkColorBlendEquationEXT& equations);
void set_advanced_blend(hal::AttachmentBlend& blend, const VkColorBlendAdvancedEXT& advanced);

} // namespace tepui::vk
