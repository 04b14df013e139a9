#pragma once

#include "winsys/swapchain.h"
#include "winsys/x11/connection.h"

namespace tepui::winsys::x11 {

// Null unless the window or pixmap exists and has 8 bits a channel.
std::unique_ptr<Surface> create_surface(const Ref<Connection>& connection, uintptr_t drawable);

} // namespace tepui::winsys::x11
