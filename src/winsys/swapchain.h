#pragma once

#include "tepui/hal.h"

struct xcb_connection_t;

namespace tepui::winsys {

struct SwapchainDesc {
    Format format = Format::B8G8R8A8_UNORM; // B8G8R8A8 or B8G8R8X8, UNORM or SRGB
    uint32_t width = 0;
    uint32_t height = 0;
    uint32_t image_count = 2;
    Flags<hal::ImageUsage> usage;
};

enum class SurfaceStatus : uint8_t { Ok, Resized, Lost };

// Images of one size, with their top row first, that a window shows in turn. Both APIs use it.
class Swapchain {
public:
    // Waits for the presents in flight.
    virtual ~Swapchain() = default;

    virtual std::span<const Ref<hal::Image>> images() const = 0;
    // An image that the window system has finished with, and whose contents are as they were presented.
    // Empty if none came in time.
    virtual std::optional<uint32_t> acquire(uint64_t timeout_ns) = 0;
    // Shows an acquired image once `ready` is reached, and gives it up. It does not wait for that, so that
    // the next frame overlaps this one.
    virtual void present(uint32_t image, hal::TimelinePoint ready) = 0;
    // Returns when the window system has shown everything presented.
    virtual void wait_for_presents() = 0;
    // As of the last present.
    virtual SurfaceStatus status() = 0;
};

// A window, or anything else that can show images.
class Surface {
public:
    virtual ~Surface() = default;

    // Empty if the window is gone.
    virtual std::optional<hal::Extent3D> extent() = 0;
    virtual bool has_alpha() const = 0;
    // Null if there is no memory, or the window is gone.
    virtual std::unique_ptr<Swapchain> create_swapchain(hal::Device& device, const SwapchainDesc& desc) = 0;
};

// Null unless the window exists and has 8 bits a channel.
std::unique_ptr<Surface> create_x11_surface(xcb_connection_t* connection, uint32_t window);

} // namespace tepui::winsys
