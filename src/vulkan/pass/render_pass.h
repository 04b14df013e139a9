#pragma once

#include "vulkan/device.h"
#include "vulkan/sync/stages.h"

namespace tepui::vk {

// How one aspect of an attachment starts and ends.
struct AttachmentOps {
    hal::LoadOp load = hal::LoadOp::Load;
    bool discard = false;

    static AttachmentOps of(VkAttachmentLoadOp load, VkAttachmentStoreOp store);
};

// Attachments are named by their index in the render pass, or VK_ATTACHMENT_UNUSED.
struct Subpass {
    std::vector<uint32_t> inputs;
    std::vector<uint32_t> colors;
    std::vector<uint32_t> resolves; // empty, or one for each colour
    uint32_t depth_stencil = VK_ATTACHMENT_UNUSED;
    uint32_t depth_stencil_resolve = VK_ATTACHMENT_UNUSED;
    hal::Aspects resolved_aspects;
    uint32_t view_mask = 0;
    uint32_t transient_samples = 0;
    hal::Barrier barrier = kNoBarrier; // before it

    bool draws_to(uint32_t attachment) const;
    bool uses(uint32_t attachment) const;
};

struct RenderPass : Object<RenderPass, VkRenderPass> {
    struct Attachment {
        AttachmentOps ops; // of colour or depth
        AttachmentOps stencil_ops;
    };

    RenderPass(Device& device, const VkRenderPassCreateInfo& info);
    RenderPass(Device& device, const VkRenderPassCreateInfo2& info);

    std::vector<Attachment> attachments;
    std::vector<Subpass> subpasses;
    hal::Barrier final_barrier = kNoBarrier;
};

// With how many samples a subpass or a rendering draws to single-sampled attachments; 0 if it does not ask
// to.
uint32_t transient_samples_in(const void* chain);

} // namespace tepui::vk
