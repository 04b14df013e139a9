#pragma once

#include "winsys/swapchain.h"
#include "winsys/wayland/compositor.h"

struct wl_egl_window;

namespace tepui::winsys::wayland {

// What a surface and its swapchains share.
struct Window : RefCounted {
    Ref<Compositor> compositor;
    wl_surface* surface = nullptr;       // null once the application has destroyed its wl_egl_window
    wl_egl_window* egl_window = nullptr; // null for Vulkan
};

// Null if there is no memory, or the compositor takes no buffer that the device can make.
std::unique_ptr<Swapchain> create_swapchain(Window& window, hal::Device& device, const SwapchainDesc& desc);

} // namespace tepui::winsys::wayland
