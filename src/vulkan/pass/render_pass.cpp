#include "vulkan/pass/render_pass.h"

namespace tepui::vk {
namespace {

// Both versions of each struct name their members alike, so templates read them.

template <typename Reference>
std::vector<uint32_t> indices(const Reference* references, uint32_t count) {
    std::vector<uint32_t> result;
    for (uint32_t index = 0; references && index < count; ++index)
        result.push_back(references[index].attachment);
    return result;
}

template <typename Description>
Subpass to_subpass(const Description& given) {
    const auto* depth_stencil = given.pDepthStencilAttachment;
    return {.inputs = indices(given.pInputAttachments, given.inputAttachmentCount),
            .colors = indices(given.pColorAttachments, given.colorAttachmentCount),
            .resolves = indices(given.pResolveAttachments, given.colorAttachmentCount),
            .depth_stencil = depth_stencil ? depth_stencil->attachment : VK_ATTACHMENT_UNUSED};
}

void add_stages(hal::Barrier& barrier, const VkSubpassDependency& dependency) {
    add_dependency(barrier, dependency.srcStageMask, dependency.dstStageMask);
}

void add_stages(hal::Barrier& barrier, const VkSubpassDependency2& dependency) {
    if (const auto* wide = find_in_chain<VkMemoryBarrier2>(dependency.pNext))
        add_dependency(barrier, wide->srcStageMask, wide->dstStageMask);
    else
        add_dependency(barrier, dependency.srcStageMask, dependency.dstStageMask);
}

template <typename Info>
void read(RenderPass& pass, const Info& info) {
    for (const auto& given : std::span(info.pAttachments, info.attachmentCount)) {
        pass.attachments.push_back({AttachmentOps::of(given.loadOp, given.storeOp),
                                    AttachmentOps::of(given.stencilLoadOp, given.stencilStoreOp)});
    }
    for (const auto& given : std::span(info.pSubpasses, info.subpassCount))
        pass.subpasses.push_back(to_subpass(given));
    // An attachment passes from one subpass to the next through memory.
    for (Subpass& subpass : std::span(pass.subpasses).subspan(1))
        subpass.barrier = kBetweenFragments;
    for (const auto& dependency : std::span(info.pDependencies, info.dependencyCount)) {
        if (dependency.dstSubpass == VK_SUBPASS_EXTERNAL)
            add_stages(pass.final_barrier, dependency);
        else if (dependency.srcSubpass != dependency.dstSubpass)
            add_stages(pass.subpasses[dependency.dstSubpass].barrier, dependency);
    }
}

} // namespace

AttachmentOps AttachmentOps::of(VkAttachmentLoadOp load, VkAttachmentStoreOp store) {
    return {.load = load == VK_ATTACHMENT_LOAD_OP_CLEAR       ? hal::LoadOp::Clear
                    : load == VK_ATTACHMENT_LOAD_OP_DONT_CARE ? hal::LoadOp::DontCare
                                                              : hal::LoadOp::Load,
            .discard = store == VK_ATTACHMENT_STORE_OP_DONT_CARE};
}

uint32_t transient_samples_in(const void* chain) {
    const auto* info = find_in_chain<VkMultisampledRenderToSingleSampledInfoEXT>(chain);
    return info && info->multisampledRenderToSingleSampledEnable ? info->rasterizationSamples : 0;
}

bool Subpass::draws_to(uint32_t attachment) const {
    return attachment == depth_stencil || std::ranges::count(colors, attachment);
}

bool Subpass::uses(uint32_t attachment) const {
    return draws_to(attachment) || attachment == depth_stencil_resolve ||
           std::ranges::count(inputs, attachment) || std::ranges::count(resolves, attachment);
}

RenderPass::RenderPass(Device&, const VkRenderPassCreateInfo& info) {
    read(*this, info);
    const auto* multiview = find_in_chain<VkRenderPassMultiviewCreateInfo>(info.pNext);
    for (uint32_t index = 0; multiview && index < multiview->subpassCount; ++index)
        subpasses[index].view_mask = multiview->pViewMasks[index];
}

RenderPass::RenderPass(Device&, const VkRenderPassCreateInfo2& info) {
    read(*this, info);
    for (uint32_t index = 0; index < info.subpassCount; ++index) {
        Subpass& subpass = subpasses[index];
        subpass.view_mask = info.pSubpasses[index].viewMask;
        subpass.transient_samples = transient_samples_in(info.pSubpasses[index].pNext);
        const auto* resolve =
            find_in_chain<VkSubpassDescriptionDepthStencilResolve>(info.pSubpasses[index].pNext);
        if (!resolve || !resolve->pDepthStencilResolveAttachment)
            continue;
        subpass.depth_stencil_resolve = resolve->pDepthStencilResolveAttachment->attachment;
        subpass.resolved_aspects.set(hal::Aspect::Depth, resolve->depthResolveMode != VK_RESOLVE_MODE_NONE);
        subpass.resolved_aspects.set(hal::Aspect::Stencil,
                                     resolve->stencilResolveMode != VK_RESOLVE_MODE_NONE);
    }
}

VkResult CreateRenderPass(VkDevice device, const VkRenderPassCreateInfo* info,
                          const VkAllocationCallbacks* callbacks, VkRenderPass* pass) {
    return create<RenderPass>(device, callbacks, pass, *info);
}

VkResult CreateRenderPass2(VkDevice device, const VkRenderPassCreateInfo2* info,
                           const VkAllocationCallbacks* callbacks, VkRenderPass* pass) {
    return create<RenderPass>(device, callbacks, pass, *info);
}

void DestroyRenderPass(VkDevice device, VkRenderPass pass, const VkAllocationCallbacks* callbacks) {
    destroy<RenderPass>(device, pass, callbacks);
}

void GetRenderAreaGranularity(VkDevice, VkRenderPass, VkExtent2D* granularity) {
    *granularity = {1, 1};
}

} // namespace tepui::vk
