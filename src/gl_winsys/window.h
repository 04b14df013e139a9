#pragma once

#include "gl/window_api.h"
#include "winsys/swapchain.h"

namespace tepui::gl_winsys {

struct WindowDesc {
    Format format = Format::Undefined;
    bool is_pixmap = false;
    bool is_opaque = false; // whatever its alpha
};

// It keeps a swapchain of the surface's size.
std::unique_ptr<gl::WindowBackend>
create_backend(hal::Device& device, std::unique_ptr<winsys::Surface> surface, const WindowDesc& desc);

// A swap interval is 0 or 1, or -1 for one that a late frame does not wait for.
constexpr int kMaxSwapInterval = 1;
// These follow vblank_mode.
int default_swap_interval();
int allowed_swap_interval(int wanted);

} // namespace tepui::gl_winsys
