#pragma once

#include "winsys/window_system.h"

struct xcb_connection_t;

namespace tepui::winsys::x11 {

constexpr uint8_t kOpaqueDepth = 24;
constexpr uint8_t kTranslucentDepth = 32;
constexpr uint32_t kPixelBytes = 4;

// The visuals of a screen that a swapchain can show, the root window's first.
Visuals presentable_visuals(xcb_connection_t* connection, int screen);
// Whether a swapchain can show images in a visual of any screen.
bool is_presentable(xcb_connection_t* connection, uint32_t visual);

} // namespace tepui::winsys::x11
