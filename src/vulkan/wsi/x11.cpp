#include "vulkan/wsi/surface.h"

namespace tepui::vk {
namespace {

using winsys::Platform;

bool can_present(const winsys::NativeDisplay& display, uint32_t visual) {
    const Ref<winsys::WindowSystem> system = winsys::open_window_system(display);
    return system && system->can_present_in(visual);
}

} // namespace

VkResult CreateXcbSurfaceKHR(VkInstance instance, const VkXcbSurfaceCreateInfoKHR* info,
                             const VkAllocationCallbacks* callbacks, VkSurfaceKHR* surface) {
    return create_surface(instance, callbacks, open_window({Platform::Xcb, info->connection}, info->window),
                          surface);
}

VkResult CreateXlibSurfaceKHR(VkInstance instance, const VkXlibSurfaceCreateInfoKHR* info,
                              const VkAllocationCallbacks* callbacks, VkSurfaceKHR* surface) {
    return create_surface(instance, callbacks, open_window({Platform::Xlib, info->dpy}, info->window),
                          surface);
}

VkBool32 GetPhysicalDeviceXcbPresentationSupportKHR(VkPhysicalDevice, uint32_t, xcb_connection_t* connection,
                                                    xcb_visualid_t visual) {
    return can_present({Platform::Xcb, connection}, visual);
}

VkBool32 GetPhysicalDeviceXlibPresentationSupportKHR(VkPhysicalDevice, uint32_t, Display* display,
                                                     VisualID visual) {
    return can_present({Platform::Xlib, display}, visual);
}

} // namespace tepui::vk
