#pragma once

#include "util/function_ref.h"
#include "winsys/buffer.h"
#include "winsys/swapchain.h"

namespace tepui::winsys {

// Hands finished images to a window.
class Presenter {
public:
    virtual ~Presenter() = default;

    // Calls `release` with each image that the window system has finished with, and returns when that holds
    // at most one.
    virtual SurfaceStatus show(const Frame& frame, FunctionRef<void(uint32_t)> release) noexcept = 0;

    BufferSet buffers;
};

// A swapchain whose own thread waits for each frame and shows it, while the application draws the next. In a
// forked child it is lost, and leaves the window system alone.
std::unique_ptr<Swapchain> create_present_queue(hal::Device& device, std::unique_ptr<Presenter> presenter);

} // namespace tepui::winsys
