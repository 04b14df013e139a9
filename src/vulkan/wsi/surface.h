#pragma once

#include "vulkan/instance.h"
#include "winsys/window_system.h"

namespace tepui::vk {

struct Surface : Object<Surface, VkSurfaceKHR> {
    explicit Surface(std::unique_ptr<winsys::Surface> opened) : window(std::move(opened)) {}

    // Fails with VK_ERROR_SURFACE_LOST_KHR if the window is gone.
    hal::Extent3D extent() const;

    std::unique_ptr<winsys::Surface> window; // null if we cannot present to it
};

// Null if we cannot present to it.
std::unique_ptr<winsys::Surface> open_window(const winsys::NativeDisplay& display, uintptr_t window);

VkResult create_surface(VkInstance instance, const VkAllocationCallbacks* callbacks,
                        std::unique_ptr<winsys::Surface> window, VkSurfaceKHR* surface);

} // namespace tepui::vk
