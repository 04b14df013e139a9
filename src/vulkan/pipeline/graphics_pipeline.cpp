// Reads a graphics pipeline's state, and joins libraries. A pointer to state that does not apply may be
// invalid, so each is followed only when it counts. Most enums are numbered as the driver interface's are.

#include "compiler/ir/clone.h"
#include "vulkan/pass/render_pass.h"
#include "vulkan/pipeline/pipeline.h"

namespace tepui::vk {
namespace {

void read_vertex_input(GraphicsState& state, const VkPipelineVertexInputStateCreateInfo& info) {
    VertexInput& input = state.vertex_input;
    for (const auto& each :
         std::span(info.pVertexAttributeDescriptions, info.vertexAttributeDescriptionCount))
        input.add_attribute(each.location, each.binding, each.format, each.offset);
    for (const auto& each : std::span(info.pVertexBindingDescriptions, info.vertexBindingDescriptionCount)) {
        state.strides[each.binding] = each.stride;
        input.set_rate(each.binding, each.inputRate, 1);
    }
    if (const auto* divisors = find_in_chain<VkPipelineVertexInputDivisorStateCreateInfoEXT>(info.pNext)) {
        for (const auto& each :
             std::span(divisors->pVertexBindingDivisors, divisors->vertexBindingDivisorCount))
            input.set_rate(each.binding, VK_VERTEX_INPUT_RATE_INSTANCE, each.divisor);
    }
}

void read_tessellation(GraphicsState& state, const VkPipelineTessellationStateCreateInfo& info) {
    state.tessellation.patch_size = info.patchControlPoints;
    if (const auto* domain = find_in_chain<VkPipelineTessellationDomainOriginStateCreateInfo>(info.pNext))
        state.set_domain_origin(domain->domainOrigin);
}

void read_rasterization_extensions(GraphicsState& state, const void* chain) {
    if (const auto* provoking =
            find_in_chain<VkPipelineRasterizationProvokingVertexStateCreateInfoEXT>(chain))
        state.set_provoking_vertex(provoking->provokingVertexMode);
    if (const auto* clip = find_in_chain<VkPipelineRasterizationDepthClipStateCreateInfoEXT>(chain))
        state.depth_clip = clip->depthClipEnable;
    if (const auto* stream = find_in_chain<VkPipelineRasterizationStateStreamCreateInfoEXT>(chain))
        state.raster.stream = stream->rasterizationStream;
    if (const auto* lines = find_in_chain<VkPipelineRasterizationLineStateCreateInfoEXT>(chain)) {
        state.set_line_mode(lines->lineRasterizationMode);
        state.line_stipple_enabled = lines->stippledLineEnable;
        state.raster.line_stipple = {static_cast<uint16_t>(lines->lineStippleFactor),
                                     lines->lineStipplePattern};
    }
}

void read_rasterization(GraphicsState& state, const VkPipelineRasterizationStateCreateInfo& info) {
    hal::RasterState& raster = state.raster;
    raster.discard = info.rasterizerDiscardEnable;
    raster.depth_clamp = info.depthClampEnable;
    raster.line_width = info.lineWidth;
    raster.depth_bias_constant = info.depthBiasConstantFactor;
    raster.depth_bias_slope = info.depthBiasSlopeFactor;
    raster.depth_bias_clamp = info.depthBiasClamp;
    state.set_polygon_mode(info.polygonMode);
    state.set_cull_mode(info.cullMode);
    state.set_front_face(info.frontFace);
    state.enable_depth_bias(info.depthBiasEnable);
    read_rasterization_extensions(state, info.pNext);
}

void read_multisample(GraphicsState& state, const VkPipelineMultisampleStateCreateInfo& info, bool has_mask) {
    state.samples = info.rasterizationSamples;
    state.min_sample_shading = info.sampleShadingEnable ? info.minSampleShading : 0;
    state.multisample = {.sample_mask = has_mask && info.pSampleMask ? *info.pSampleMask : ~0u,
                         .alpha_to_coverage = info.alphaToCoverageEnable != VK_FALSE,
                         .alpha_to_one = info.alphaToOneEnable != VK_FALSE};
}

hal::StencilFace to_stencil_face(const VkStencilOpState& given) {
    hal::StencilFace face = {.reference = static_cast<uint8_t>(given.reference),
                             .compare_mask = static_cast<uint8_t>(given.compareMask),
                             .write_mask = static_cast<uint8_t>(given.writeMask)};
    set_stencil_ops(face, given.failOp, given.passOp, given.depthFailOp, given.compareOp);
    return face;
}

void read_depth_stencil(GraphicsState& state, const VkPipelineDepthStencilStateCreateInfo& info) {
    state.depth_stencil = {.depth_test = info.depthTestEnable != VK_FALSE,
                           .depth_write = info.depthWriteEnable != VK_FALSE,
                           .depth_compare = static_cast<hal::CompareOp>(info.depthCompareOp),
                           .stencil_test = info.stencilTestEnable != VK_FALSE,
                           .stencil = {to_stencil_face(info.front), to_stencil_face(info.back)},
                           .depth_bounds_test = info.depthBoundsTestEnable != VK_FALSE,
                           .min_depth_bound = info.minDepthBounds,
                           .max_depth_bound = info.maxDepthBounds};
}

void read_attachment_blends(GraphicsState& state, const VkPipelineColorBlendStateCreateInfo& info) {
    const auto* advanced = find_in_chain<VkPipelineColorBlendAdvancedStateCreateInfoEXT>(info.pNext);
    for (uint32_t index = 0; index < std::min(info.attachmentCount, hal::kMaxColorAttachments); ++index) {
        const VkPipelineColorBlendAttachmentState& given = info.pAttachments[index];
        hal::AttachmentBlend& blend = state.blend.attachments[index];
        blend.write_mask = given.colorWriteMask;
        blend.enabled = given.blendEnable;
        set_equations(blend, {given.srcColorBlendFactor, given.dstColorBlendFactor, given.colorBlendOp,
                              given.srcAlphaBlendFactor, given.dstAlphaBlendFactor, given.alphaBlendOp});
        if (advanced)
            set_advanced_blend(blend, {given.colorBlendOp, advanced->srcPremultiplied,
                                       advanced->dstPremultiplied, advanced->blendOverlap});
    }
}

void read_blend(GraphicsState& state, const VkPipelineColorBlendStateCreateInfo& info, bool has_attachments) {
    if (has_attachments && info.pAttachments)
        read_attachment_blends(state, info);
    std::ranges::copy(info.blendConstants, state.blend.constant.begin());
    state.logic_op_enabled = info.logicOpEnable;
    state.logic_op = static_cast<hal::LogicOp>(info.logicOp);
    if (const auto* writes = find_in_chain<VkPipelineColorWriteCreateInfoEXT>(info.pNext);
        writes && writes->pColorWriteEnables)
        state.set_color_writes({writes->pColorWriteEnables, writes->attachmentCount});
}

class PipelineReader {
public:
    PipelineReader(Pipeline& pipeline, const VkGraphicsPipelineCreateInfo& info)
        : pipeline_(pipeline), state_(pipeline.state), info_(info),
          libraries_(find_in_chain<VkPipelineLibraryCreateInfoKHR>(info.pNext)), own_(own_subsets()) {}

    void read(StageCompiler& compiler) {
        if (const PipelineLayout* layout = PipelineLayout::from(info_.layout))
            pipeline_.layouts = layout->sets;
        for (uint32_t index = 0; libraries_ && index < libraries_->libraryCount; ++index)
            link(*Pipeline::from(libraries_->pLibraries[index]));
        pipeline_.subsets |= own_;
        if (own_)
            read_dynamic_states();
        if (own_ & kInputSubset)
            read_input();
        if (own_ & kGeometrySubset)
            read_geometry();
        if (rasterizes())
            read_fragment();
        if (own_ & (kGeometrySubset | kFragmentSubset))
            read_shaders(compiler);
    }

private:
    VkGraphicsPipelineLibraryFlagsEXT own_subsets() const {
        if (const auto* given = find_in_chain<VkGraphicsPipelineLibraryCreateInfoEXT>(info_.pNext))
            return given->flags;
        const bool is_partial =
            info_.flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR || (libraries_ && libraries_->libraryCount);
        return is_partial ? 0 : kInputSubset | kGeometrySubset | kFragmentSubset | kOutputSubset;
    }

    void link(const Pipeline& library) {
        pipeline_.subsets |= library.subsets;
        pipeline_.dynamic |= library.dynamic;
        copy_pieces(state_, library.state, pieces_of_library(library.subsets));
        for (const auto& shader : library.shaders)
            pipeline_.shaders.push_back(ir::clone(*shader));
        for (size_t set = 0; set < library.layouts.size(); ++set) {
            if (!pipeline_.layouts[set])
                pipeline_.layouts[set] = library.layouts[set];
        }
    }

    void read_dynamic_states() {
        const VkPipelineDynamicStateCreateInfo* states = info_.pDynamicState;
        for (uint32_t index = 0; states && index < states->dynamicStateCount; ++index)
            pipeline_.dynamic |= pieces_of(states->pDynamicStates[index]) & pieces_of_library(own_);
    }

    bool is_dynamic(VkDynamicState state) const { return pipeline_.dynamic & pieces_of(state); }
    bool rasterizes() const {
        return !state_.raster.discard || is_dynamic(VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE);
    }

    void read_input() {
        if (!is_dynamic(VK_DYNAMIC_STATE_VERTEX_INPUT_EXT) && info_.pVertexInputState)
            read_vertex_input(state_, *info_.pVertexInputState);
        if (const auto* assembly = info_.pInputAssemblyState) {
            state_.set_topology(assembly->topology);
            state_.primitive_restart = assembly->primitiveRestartEnable;
        }
    }

    void read_geometry() {
        if (info_.pRasterizationState)
            read_rasterization(state_, *info_.pRasterizationState);
        const auto evaluates = [](const VkPipelineShaderStageCreateInfo& stage) {
            return stage.stage == VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT;
        };
        if (std::any_of(info_.pStages, info_.pStages + info_.stageCount, evaluates) &&
            info_.pTessellationState)
            read_tessellation(state_, *info_.pTessellationState);
        if (!rasterizes() || !info_.pViewportState)
            return;
        const VkPipelineViewportStateCreateInfo& viewports = *info_.pViewportState;
        state_.viewport_count = viewports.viewportCount;
        if (!is_dynamic(VK_DYNAMIC_STATE_VIEWPORT) && viewports.pViewports)
            state_.set_viewports(0, {viewports.pViewports, viewports.viewportCount});
        if (!is_dynamic(VK_DYNAMIC_STATE_SCISSOR) && viewports.pScissors)
            state_.set_scissors(0, {viewports.pScissors, viewports.scissorCount});
        const auto* range = find_in_chain<VkPipelineViewportDepthClipControlCreateInfoEXT>(viewports.pNext);
        state_.raster.depth_zero_to_one = !range || !range->negativeOneToOne;
    }

    const Subpass* subpass() const {
        return info_.renderPass ? &RenderPass::from(info_.renderPass)->subpasses[info_.subpass] : nullptr;
    }

    bool may_have_depth_stencil() const {
        if (subpass())
            return subpass()->depth_stencil != VK_ATTACHMENT_UNUSED;
        // Without its outputs, a library does not know the formats.
        if (!(own_ & kOutputSubset))
            return true;
        const auto* rendering = find_in_chain<VkPipelineRenderingCreateInfo>(info_.pNext);
        return rendering && (rendering->depthAttachmentFormat || rendering->stencilAttachmentFormat);
    }

    bool has_colors() const {
        if (subpass())
            return std::ranges::any_of(subpass()->colors,
                                       [](uint32_t each) { return each != VK_ATTACHMENT_UNUSED; });
        const auto* rendering = find_in_chain<VkPipelineRenderingCreateInfo>(info_.pNext);
        return rendering && rendering->colorAttachmentCount;
    }

    void read_fragment() {
        if (own_ & kFragmentSubset && may_have_depth_stencil() && info_.pDepthStencilState)
            read_depth_stencil(state_, *info_.pDepthStencilState);
        if (own_ & kOutputSubset && info_.pMultisampleState)
            read_multisample(state_, *info_.pMultisampleState, !is_dynamic(VK_DYNAMIC_STATE_SAMPLE_MASK_EXT));
        const bool blends_are_dynamic = is_dynamic(VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT) &&
                                        is_dynamic(VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT) &&
                                        is_dynamic(VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT);
        if (own_ & kOutputSubset && has_colors() && info_.pColorBlendState)
            read_blend(state_, *info_.pColorBlendState, !blends_are_dynamic);
    }

    void read_shaders(StageCompiler& compiler) {
        for (uint32_t index = 0; index < info_.stageCount; ++index) {
            const VkPipelineShaderStageCreateInfo& stage = info_.pStages[index];
            const bool is_fragment = stage.stage == VK_SHADER_STAGE_FRAGMENT_BIT;
            if (is_fragment ? own_ & kFragmentSubset && rasterizes() : own_ & kGeometrySubset)
                pipeline_.shaders.push_back(compiler.compile(stage, index));
        }
    }

    Pipeline& pipeline_;
    GraphicsState& state_;
    const VkGraphicsPipelineCreateInfo& info_;
    const VkPipelineLibraryCreateInfoKHR* libraries_;
    VkGraphicsPipelineLibraryFlagsEXT own_; // the subsets that `info_` itself describes
};

} // namespace

Pipeline::Pipeline(Device& device, StageCompiler& compiler, const VkGraphicsPipelineCreateInfo& info) {
    PipelineReader(*this, info).read(compiler);
    if (info.flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR)
        return;
    if (std::ranges::none_of(shaders, [](const auto& shader) { return shader->stage == ir::Stage::Vertex; }))
        fail(VK_ERROR_UNKNOWN, "a graphics pipeline has no vertex shader");
    program = Program(device, std::exchange(shaders, {}), layouts);
}

} // namespace tepui::vk
