#include "vulkan/commands/replay.h"

namespace tepui::vk {
namespace {

template <typename Setter>
void set(VkCommandBuffer handle, const Setter& setter) {
    record(handle, [setter](Replay& replay) { setter(replay.change(Stale::State).graphics); });
}

template <typename Setter>
void set_stencil(VkCommandBuffer handle, VkStencilFaceFlags faces, const Setter& setter) {
    set(handle, [=](GraphicsState& state) {
        auto& [front, back] = state.depth_stencil.stencil;
        if (faces & VK_STENCIL_FACE_FRONT_BIT)
            setter(front);
        if (faces & VK_STENCIL_FACE_BACK_BIT)
            setter(back);
    });
}

// Calls `setter(blend, value)` for the attachments from `first` on.
template <typename T, typename Setter>
void set_blends(VkCommandBuffer handle, uint32_t first, uint32_t count, const T* values,
                const Setter& setter) {
    set(handle, [=, kept = keep(handle, values, count)](GraphicsState& state) {
        for (size_t index = 0; index < kept.size() && first + index < hal::kMaxColorAttachments; ++index)
            setter(state.blend.attachments[first + index], kept[index]);
    });
}

} // namespace

void CmdSetViewport(VkCommandBuffer handle, uint32_t first, uint32_t count, const VkViewport* viewports) {
    set(handle, [first, kept = keep(handle, viewports, count)](GraphicsState& state) {
        state.set_viewports(first, kept);
    });
}

void CmdSetViewportWithCount(VkCommandBuffer handle, uint32_t count, const VkViewport* viewports) {
    set(handle, [=](GraphicsState& state) { state.viewport_count = count; });
    CmdSetViewport(handle, 0, count, viewports);
}

void CmdSetScissor(VkCommandBuffer handle, uint32_t first, uint32_t count, const VkRect2D* scissors) {
    set(handle, [first, kept = keep(handle, scissors, count)](GraphicsState& state) {
        state.set_scissors(first, kept);
    });
}

void CmdSetScissorWithCount(VkCommandBuffer handle, uint32_t count, const VkRect2D* scissors) {
    CmdSetScissor(handle, 0, count, scissors);
}

void CmdSetVertexInputEXT(VkCommandBuffer handle, uint32_t binding_count,
                          const VkVertexInputBindingDescription2EXT* bindings, uint32_t attribute_count,
                          const VkVertexInputAttributeDescription2EXT* attributes) {
    VertexInput input;
    for (const auto& each : std::span(attributes, attribute_count))
        input.add_attribute(each.location, each.binding, each.format, each.offset);
    set(handle, [input, buffers = keep(handle, bindings, binding_count)](GraphicsState& state) {
        state.vertex_input = input;
        for (const auto& each : buffers) {
            state.vertex_input.set_rate(each.binding, each.inputRate, each.divisor);
            state.strides[each.binding] = each.stride;
        }
    });
}

void CmdSetPrimitiveTopology(VkCommandBuffer handle, VkPrimitiveTopology topology) {
    set(handle, [=](GraphicsState& state) { state.set_topology(topology); });
}

void CmdSetPrimitiveRestartEnable(VkCommandBuffer handle, VkBool32 enabled) {
    set(handle, [=](GraphicsState& state) { state.primitive_restart = enabled; });
}

void CmdSetPatchControlPointsEXT(VkCommandBuffer handle, uint32_t count) {
    set(handle, [=](GraphicsState& state) { state.tessellation.patch_size = count; });
}

void CmdSetTessellationDomainOriginEXT(VkCommandBuffer handle, VkTessellationDomainOrigin origin) {
    set(handle, [=](GraphicsState& state) { state.set_domain_origin(origin); });
}

void CmdSetRasterizationStreamEXT(VkCommandBuffer handle, uint32_t stream) {
    set(handle, [=](GraphicsState& state) { state.raster.stream = stream; });
}

void CmdSetRasterizerDiscardEnable(VkCommandBuffer handle, VkBool32 enabled) {
    set(handle, [=](GraphicsState& state) { state.raster.discard = enabled; });
}

void CmdSetCullMode(VkCommandBuffer handle, VkCullModeFlags mode) {
    set(handle, [=](GraphicsState& state) { state.set_cull_mode(mode); });
}

void CmdSetFrontFace(VkCommandBuffer handle, VkFrontFace face) {
    set(handle, [=](GraphicsState& state) { state.set_front_face(face); });
}

void CmdSetPolygonModeEXT(VkCommandBuffer handle, VkPolygonMode mode) {
    set(handle, [=](GraphicsState& state) { state.set_polygon_mode(mode); });
}

void CmdSetProvokingVertexModeEXT(VkCommandBuffer handle, VkProvokingVertexModeEXT mode) {
    set(handle, [=](GraphicsState& state) { state.set_provoking_vertex(mode); });
}

void CmdSetDepthClampEnableEXT(VkCommandBuffer handle, VkBool32 enabled) {
    set(handle, [=](GraphicsState& state) { state.raster.depth_clamp = enabled; });
}

void CmdSetDepthClipEnableEXT(VkCommandBuffer handle, VkBool32 enabled) {
    set(handle, [=](GraphicsState& state) { state.depth_clip = enabled; });
}

void CmdSetDepthClipNegativeOneToOneEXT(VkCommandBuffer handle, VkBool32 enabled) {
    set(handle, [=](GraphicsState& state) { state.raster.depth_zero_to_one = !enabled; });
}

void CmdSetLineRasterizationModeEXT(VkCommandBuffer handle, VkLineRasterizationModeEXT mode) {
    set(handle, [=](GraphicsState& state) { state.set_line_mode(mode); });
}

void CmdSetLineStippleEnableEXT(VkCommandBuffer handle, VkBool32 enabled) {
    set(handle, [=](GraphicsState& state) { state.line_stipple_enabled = enabled; });
}

void CmdSetLineStippleEXT(VkCommandBuffer handle, uint32_t factor, uint16_t pattern) {
    set(handle, [=](GraphicsState& state) {
        state.raster.line_stipple = {static_cast<uint16_t>(factor), pattern};
    });
}

void CmdSetLineWidth(VkCommandBuffer handle, float width) {
    set(handle, [=](GraphicsState& state) { state.raster.line_width = width; });
}

void CmdSetDepthBiasEnable(VkCommandBuffer handle, VkBool32 enabled) {
    set(handle, [=](GraphicsState& state) { state.enable_depth_bias(enabled); });
}

void CmdSetDepthBias(VkCommandBuffer handle, float constant, float clamp, float slope) {
    set(handle, [=](GraphicsState& state) {
        state.raster.depth_bias_constant = constant;
        state.raster.depth_bias_clamp = clamp;
        state.raster.depth_bias_slope = slope;
    });
}

void CmdSetRasterizationSamplesEXT(VkCommandBuffer handle, VkSampleCountFlagBits samples) {
    set(handle, [=](GraphicsState& state) { state.samples = samples; });
}

void CmdSetAlphaToCoverageEnableEXT(VkCommandBuffer handle, VkBool32 enabled) {
    set(handle, [=](GraphicsState& state) { state.multisample.alpha_to_coverage = enabled; });
}

void CmdSetAlphaToOneEnableEXT(VkCommandBuffer handle, VkBool32 enabled) {
    set(handle, [=](GraphicsState& state) { state.multisample.alpha_to_one = enabled; });
}

void CmdSetSampleMaskEXT(VkCommandBuffer handle, VkSampleCountFlagBits, const VkSampleMask* words) {
    set(handle, [mask = *words](GraphicsState& state) { state.multisample.sample_mask = mask; });
}

void CmdSetDepthTestEnable(VkCommandBuffer handle, VkBool32 enabled) {
    set(handle, [=](GraphicsState& state) { state.depth_stencil.depth_test = enabled; });
}

void CmdSetDepthWriteEnable(VkCommandBuffer handle, VkBool32 enabled) {
    set(handle, [=](GraphicsState& state) { state.depth_stencil.depth_write = enabled; });
}

void CmdSetDepthCompareOp(VkCommandBuffer handle, VkCompareOp op) {
    set(handle,
        [=](GraphicsState& state) { state.depth_stencil.depth_compare = static_cast<hal::CompareOp>(op); });
}

void CmdSetDepthBoundsTestEnable(VkCommandBuffer handle, VkBool32 enabled) {
    set(handle, [=](GraphicsState& state) { state.depth_stencil.depth_bounds_test = enabled; });
}

void CmdSetDepthBounds(VkCommandBuffer handle, float low, float high) {
    set(handle, [=](GraphicsState& state) {
        state.depth_stencil.min_depth_bound = low;
        state.depth_stencil.max_depth_bound = high;
    });
}

void CmdSetStencilTestEnable(VkCommandBuffer handle, VkBool32 enabled) {
    set(handle, [=](GraphicsState& state) { state.depth_stencil.stencil_test = enabled; });
}

void CmdSetStencilOp(VkCommandBuffer handle, VkStencilFaceFlags faces, VkStencilOp fail, VkStencilOp pass,
                     VkStencilOp depth_fail, VkCompareOp compare) {
    set_stencil(handle, faces,
                [=](hal::StencilFace& face) { set_stencil_ops(face, fail, pass, depth_fail, compare); });
}

void CmdSetStencilCompareMask(VkCommandBuffer handle, VkStencilFaceFlags faces, uint32_t mask) {
    set_stencil(handle, faces, [=](hal::StencilFace& face) { face.compare_mask = mask; });
}

void CmdSetStencilWriteMask(VkCommandBuffer handle, VkStencilFaceFlags faces, uint32_t mask) {
    set_stencil(handle, faces, [=](hal::StencilFace& face) { face.write_mask = mask; });
}

void CmdSetStencilReference(VkCommandBuffer handle, VkStencilFaceFlags faces, uint32_t reference) {
    set_stencil(handle, faces, [=](hal::StencilFace& face) { face.reference = reference; });
}

void CmdSetBlendConstants(VkCommandBuffer handle, const float constants[4]) {
    const std::array color = {constants[0], constants[1], constants[2], constants[3]};
    set(handle, [color](GraphicsState& state) { state.blend.constant = color; });
}

void CmdSetColorBlendEnableEXT(VkCommandBuffer handle, uint32_t first, uint32_t count,
                               const VkBool32* enables) {
    set_blends(handle, first, count, enables,
               [](hal::AttachmentBlend& blend, VkBool32 enabled) { blend.enabled = enabled; });
}

void CmdSetColorBlendEquationEXT(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                 const VkColorBlendEquationEXT* equations) {
    set_blends(handle, first, count, equations, &set_equations);
}

void CmdSetColorBlendAdvancedEXT(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                 const VkColorBlendAdvancedEXT* advanced) {
    set_blends(handle, first, count, advanced, &set_advanced_blend);
}

void CmdSetColorWriteMaskEXT(VkCommandBuffer handle, uint32_t first, uint32_t count,
                             const VkColorComponentFlags* masks) {
    set_blends(handle, first, count, masks,
               [](hal::AttachmentBlend& blend, VkColorComponentFlags mask) { blend.write_mask = mask; });
}

void CmdSetLogicOpEnableEXT(VkCommandBuffer handle, VkBool32 enabled) {
    set(handle, [=](GraphicsState& state) { state.logic_op_enabled = enabled; });
}

void CmdSetLogicOpEXT(VkCommandBuffer handle, VkLogicOp op) {
    set(handle, [=](GraphicsState& state) { state.logic_op = static_cast<hal::LogicOp>(op); });
}

void CmdSetColorWriteEnableEXT(VkCommandBuffer handle, uint32_t count, const VkBool32* enables) {
    set(handle,
        [kept = keep(handle, enables, count)](GraphicsState& state) { state.set_color_writes(kept); });
}

} // namespace tepui::vk
