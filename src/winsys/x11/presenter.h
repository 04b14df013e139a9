#pragma once

#include "winsys/present_queue.h"

namespace tepui::winsys::x11 {

// Shows images through MIT-SHM if the server can map our pages, and else sends them. Null if there is no
// memory, or the drawable is gone.
std::unique_ptr<Presenter> create_presenter(xcb_connection_t* connection, uint32_t drawable, uint8_t depth,
                                            hal::Device& device, const SwapchainDesc& desc);

} // namespace tepui::winsys::x11
