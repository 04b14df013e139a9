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

// All that a pipeline or a command can set, in the driver interface's terms where it has them.
struct GraphicsState {
    VertexInput vertex_input;
    std::array<uint32_t, hal::kMaxVertexBuffers> strides{};
    hal::Topology topology = hal::Topology::Triangles;
    bool primitive_restart = false;
    hal::Viewport viewport;
    hal::Rect scissor;
    hal::RasterState raster;
    uint32_t samples = 1;
    hal::MultisampleState multisample;
    hal::DepthStencilState depth_stencil;
    hal::BlendState blend; // but for the three below
    bool logic_op_enabled = false;
    hal::LogicOp logic_op = hal::LogicOp::Copy;
    uint8_t color_writes = 0xff; // a bit for each attachment

    hal::BlendState effective_blend() const;
    // Wide points and lines stop at the viewport's edge.
    hal::Rect effective_scissor() const;

    void set_topology(VkPrimitiveTopology value);
    void set_viewport(const VkViewport& value);
    void set_cull_mode(VkCullModeFlags mode);
    void set_front_face(VkFrontFace face) { raster.front_is_positive = face == VK_FRONT_FACE_CLOCKWISE; }
    void enable_depth_bias(bool enabled);
    void set_color_writes(std::span<const VkBool32> enables);
};

hal::Rect to_rect(const VkRect2D& rect);
void set_stencil_ops(hal::StencilFace& face, VkStencilOp fail, VkStencilOp pass, VkStencilOp depth_fail,
                     VkCompareOp compare);

// The four parts of a pipeline that libraries can hold.
constexpr auto kInputSubset = VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT;
constexpr auto kGeometrySubset = VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
constexpr auto kFragmentSubset = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
constexpr auto kOutputSubset = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;

// A set of the pieces into which the state is cut: one for each dynamic state, and some for what is never so.
using StatePieces = uint64_t;

StatePieces pieces_of(VkDynamicState state);
StatePieces pieces_of_library(VkGraphicsPipelineLibraryFlagsEXT subsets);
void copy_pieces(GraphicsState& to, const GraphicsState& from, StatePieces pieces);

} // namespace tepui::vk
