#pragma once

#include "vulkan/resource/image.h"
#include "winsys/swapchain.h"

namespace tepui::vk {

struct Swapchain : Object<Swapchain, VkSwapchainKHR> {
    Swapchain(Device& device, const VkSwapchainCreateInfoKHR& info);

    VkResult status() const;

    std::unique_ptr<winsys::Swapchain> chain;
    std::vector<Image> images;
    const hal::Extent3D extent;
    const winsys::PresentMode mode;
    bool is_retired = false;
};

} // namespace tepui::vk
