#pragma once

#include "winsys/swapchain.h"

namespace tepui::winsys {

// The native IDs of the kinds of window that can show our images, the most usual first. Wayland's are 0.
struct Visuals {
    std::vector<uint32_t> opaque;
    std::vector<uint32_t> translucent;
    bool opaque_takes_alpha = false; // and ignores it
};

// A display of a window system. This base is the surfaceless one, which has no windows.
class WindowSystem : public RefCounted {
public:
    virtual Visuals visuals() const { return {}; }
    virtual bool can_present_in(uint32_t /*visual*/) const { return false; }
    virtual bool has_pixmaps() const { return false; }

    // These give null unless it is something that can show our images.
    // What Vulkan names: an X11 window or pixmap, or a wl_surface.
    virtual std::unique_ptr<Surface> open_window(uintptr_t /*native*/) { return {}; }
    // What EGL and GLX name: the same for X11, or a wl_egl_window, or a gbm_surface.
    virtual std::unique_ptr<Surface> open_gl_window(uintptr_t /*native*/) { return {}; }

    // Finishes the application's native drawing.
    virtual void wait_native() {}
};

enum class Platform : uint8_t { Xlib, Xcb, Wayland };

struct NativeDisplay {
    Platform platform = Platform::Xlib;
    void* handle = nullptr; // null for the one that the environment names
    int screen = -1;        // negative for the default
};

// Loads the platform's module, so that only those who use a window system pay for its libraries. Null if the
// server does not answer, or lacks the screen.
Ref<WindowSystem> open_window_system(const NativeDisplay& display);

// What libtepui_x11.so and libtepui_wayland.so export.
struct Module {
    Ref<WindowSystem> (*open)(const NativeDisplay& display);
};

} // namespace tepui::winsys

extern "C" const tepui::winsys::Module tepui_window_system;
