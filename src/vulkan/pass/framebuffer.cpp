#include "vulkan/pass/framebuffer.h"

namespace tepui::vk {

Framebuffer::Framebuffer(Device&, const VkFramebufferCreateInfo& info) : layers(info.layers) {
    if (!(info.flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT))
        attachments.assign(info.pAttachments, info.pAttachments + info.attachmentCount);
}

VkResult CreateFramebuffer(VkDevice device, const VkFramebufferCreateInfo* info,
                           const VkAllocationCallbacks* callbacks, VkFramebuffer* framebuffer) {
    return create<Framebuffer>(device, callbacks, framebuffer, *info);
}

void DestroyFramebuffer(VkDevice device, VkFramebuffer framebuffer, const VkAllocationCallbacks* callbacks) {
    destroy<Framebuffer>(device, framebuffer, callbacks);
}

} // namespace tepui::vk
