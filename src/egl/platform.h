#pragma once

#include "gl/window_api.h"

namespace tepui::egl {

// A window system. This base is the surfaceless platform, which has no windows.
class Platform {
public:
    virtual ~Platform() = default;

    // The native visual of the configs that windows can have, or 0.
    virtual uint32_t visual() const { return 0; }
    // Null if it is no window that we can draw to.
    virtual Ref<gl::Drawable> create_window(hal::Device&, const gl::FramebufferConfig&, uint32_t) {
        return {};
    }
    // Empty if the window is gone.
    virtual std::optional<hal::Extent3D> window_extent(uint32_t) const { return {}; }
    // Finishes the application's native drawing.
    virtual void wait_native() {}
};

// A null `xlib_display` means $DISPLAY, and a negative screen the default one. Null if the server does not
// answer.
std::unique_ptr<Platform> open_x11_platform(void* xlib_display, int screen);

} // namespace tepui::egl
