#include "vulkan/wsi/surface.h"
#include "winsys/x11/connection.h"

// Last, because its macros collide with our names.
#include <X11/Xlib-xcb.h>

namespace tepui::vk {

VkResult CreateXcbSurfaceKHR(VkInstance instance, const VkXcbSurfaceCreateInfoKHR* info,
                             const VkAllocationCallbacks* callbacks, VkSurfaceKHR* surface) {
    return create_surface(instance, callbacks, winsys::create_x11_surface(info->connection, info->window),
                          surface);
}

VkResult CreateXlibSurfaceKHR(VkInstance instance, const VkXlibSurfaceCreateInfoKHR* info,
                              const VkAllocationCallbacks* callbacks, VkSurfaceKHR* surface) {
    const VkXcbSurfaceCreateInfoKHR same = {.connection = XGetXCBConnection(info->dpy),
                                            .window = static_cast<xcb_window_t>(info->window)};
    return CreateXcbSurfaceKHR(instance, &same, callbacks, surface);
}

VkBool32 GetPhysicalDeviceXcbPresentationSupportKHR(VkPhysicalDevice, uint32_t, xcb_connection_t* connection,
                                                    xcb_visualid_t visual) {
    return winsys::x11::is_presentable(connection, visual);
}

VkBool32 GetPhysicalDeviceXlibPresentationSupportKHR(VkPhysicalDevice, uint32_t, Display* display,
                                                     VisualID visual) {
    return winsys::x11::is_presentable(XGetXCBConnection(display), visual);
}

} // namespace tepui::vk
