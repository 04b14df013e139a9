#pragma once

#include "winsys/swapchain.h"

namespace tepui::winsys {

// The same swapchain, with a graph of its frame times in the top left corner of each frame. Its images must
// take transfers.
std::unique_ptr<Swapchain> add_hud(hal::Device& device, std::unique_ptr<Swapchain> swapchain);

} // namespace tepui::winsys
