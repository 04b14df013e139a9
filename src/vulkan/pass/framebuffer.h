#pragma once

#include "vulkan/device.h"

namespace tepui::vk {

struct Framebuffer : Object<Framebuffer, VkFramebuffer> {
    Framebuffer(Device& device, const VkFramebufferCreateInfo& info);

    std::vector<VkImageView> attachments; // empty if they come when the render pass begins
    uint32_t layers;
};

} // namespace tepui::vk
