#include "vulkan/wsi/surface.h"

namespace tepui::vk {

VkResult CreateWaylandSurfaceKHR(VkInstance instance, const VkWaylandSurfaceCreateInfoKHR* info,
                                 const VkAllocationCallbacks* callbacks, VkSurfaceKHR* surface) {
    const auto native = reinterpret_cast<uintptr_t>(info->surface);
    return create_surface(instance, callbacks,
                          open_window({winsys::Platform::Wayland, info->display}, native), surface);
}

// Every compositor has wl_shm.
VkBool32 GetPhysicalDeviceWaylandPresentationSupportKHR(VkPhysicalDevice, uint32_t, wl_display*) {
    return VK_TRUE;
}

} // namespace tepui::vk
