#pragma once

#include "gl/window_api.h"

namespace tepui::gl_winsys {

// A default framebuffer for an X11 window that the server already knows of. Null if there is no such window,
// if its visual cannot show our images, or if there is no memory.
Ref<gl::Drawable> create_x11_window(hal::Device& device, const gl::FramebufferConfig& config,
                                    const char* display_name, uint32_t window);

} // namespace tepui::gl_winsys
