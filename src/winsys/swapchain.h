#pragma once

#include "tepui/hal.h"

namespace tepui::winsys {

// What GL may do with any image of colours.
constexpr Flags<hal::ImageUsage> kGlUsage = {hal::ImageUsage::Sampled, hal::ImageUsage::Attachment,
                                             hal::ImageUsage::Transfer};

struct SwapchainDesc {
    Format format = Format::B8G8R8A8_UNORM; // B8G8R8A8 or B8G8R8X8, UNORM or SRGB
    uint32_t width = 0;
    uint32_t height = 0;
    // The least. The caller may hold all but one of these, however many the window system holds.
    uint32_t image_count = 2;
    Flags<hal::ImageUsage> usage;
    bool is_opaque = false; // whatever its alpha

    hal::ImageDesc image() const {
        return {.format = format, .extent = {width, height}, .usage = usage, .linear = true};
    }
};

// As in Vulkan, and in its order.
enum class PresentMode : uint8_t { Immediate, Mailbox, Fifo, FifoRelaxed };

struct Frame {
    uint32_t image = 0;
    hal::TimelinePoint ready; // without a timeline, it is ready now
    PresentMode mode = PresentMode::Immediate;
    // What differs from the last frame, from the top left and inside the image. None means all.
    std::span<const hal::Rect> damage;
};

// The values of the setting vblank_mode.
enum class VblankMode : uint8_t { Never, OffByDefault, OnByDefault, Always };
VblankMode vblank_mode();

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
    // Shows an acquired image once it is ready, and gives it up. Where the window system allows, it does not
    // wait for that, so that the next frame overlaps this one.
    virtual void present(const Frame& frame) = 0;
    // Returns when the window system has everything presented.
    virtual void wait_for_presents() {}
    // As of the last present.
    virtual SurfaceStatus status() = 0;
};

// The extent of a surface that takes the size of its swapchain.
constexpr hal::Extent3D kAnyExtent = {UINT32_MAX, UINT32_MAX};

enum class Alpha : uint8_t { Ignored, Blended };

// A window, or anything else that can show images.
class Surface {
public:
    virtual ~Surface() = default;

    // Empty if the window is gone.
    virtual std::optional<hal::Extent3D> extent() { return kAnyExtent; }
    // What can become of its images' alpha.
    virtual Flags<Alpha> alpha_modes() const { return {Alpha::Ignored, Alpha::Blended}; }
    // Null if there is no memory, or the window is gone.
    virtual std::unique_ptr<Swapchain> create_swapchain(hal::Device& device, const SwapchainDesc& desc) = 0;
    // A copy of what it shows, in one of a swapchain's formats. Null unless it is X11's.
    virtual Ref<hal::Image> read(hal::Device& /*device*/, Format /*format*/) { return {}; }
};

// Both APIs make every swapchain through this.
std::unique_ptr<Swapchain> create_swapchain(Surface& surface, hal::Device& device, const SwapchainDesc& desc);

// A surface whose images nobody sees.
std::unique_ptr<Surface> create_headless_surface();

// The part of a rectangle that lies inside an image. Its width is 0 if there is none.
hal::Rect clip(int64_t x, int64_t y, int64_t width, int64_t height, const hal::Extent3D& extent);

// Whether the point was reached in time, on a device that is not lost.
bool wait_until_ready(hal::Device& device, hal::TimelinePoint point, uint64_t timeout_ns = hal::kForever);

} // namespace tepui::winsys
