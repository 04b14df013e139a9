#include "gl_winsys/window.h"

#include "winsys/swapchain.h"
#include "winsys/x11/connection.h"

#include <algorithm>

namespace tepui::gl_winsys {

namespace {

// Keeps a swapchain of the window's size.
class SwapchainWindow final : public gl::WindowBackend {
public:
    SwapchainWindow(hal::Device& device, Format format, std::unique_ptr<winsys::x11::Connection> connection,
                    std::unique_ptr<winsys::Surface> surface)
        : device_(&device), format_(format), connection_(std::move(connection)),
          surface_(std::move(surface)) {}

    Ref<hal::Image> acquire() override {
        const std::optional<hal::Extent3D> extent = window_extent();
        if (!extent)
            return {};
        if (!swapchain_ || *extent != extent_)
            recreate_swapchain(*extent);
        if (swapchain_ && !acquired_)
            acquired_ = swapchain_->acquire(hal::kForever);
        return acquired_ ? swapchain_->images()[*acquired_] : nullptr;
    }

    bool was_resized() override { return window_extent().value_or(extent_) != extent_; }

    void present(hal::TimelinePoint ready) override {
        if (const std::optional<uint32_t> image = std::exchange(acquired_, std::nullopt))
            swapchain_->present(*image, ready);
    }

    void wait_for_presents() override {
        if (swapchain_)
            swapchain_->wait_for_presents();
    }

private:
    std::optional<hal::Extent3D> window_extent() {
        const std::optional<hal::Extent3D> extent = surface_->extent();
        const uint32_t limit = device_->capabilities().max_image_size;
        if (!extent)
            return {};
        return hal::Extent3D{std::min(extent->width, limit), std::min(extent->height, limit)};
    }

    void recreate_swapchain(hal::Extent3D extent) {
        using enum hal::ImageUsage;
        acquired_.reset();
        swapchain_.reset();
        extent_ = extent;
        swapchain_ = surface_->create_swapchain(*device_, {.format = format_,
                                                           .width = extent.width,
                                                           .height = extent.height,
                                                           .usage = {Sampled, Attachment, Transfer}});
    }

    const Ref<hal::Device> device_;
    const Format format_;
    const std::unique_ptr<winsys::x11::Connection> connection_;
    const std::unique_ptr<winsys::Surface> surface_;
    std::unique_ptr<winsys::Swapchain> swapchain_;
    hal::Extent3D extent_;
    std::optional<uint32_t> acquired_;
};

} // namespace

Ref<gl::Drawable> create_x11_window(hal::Device& device, const gl::FramebufferConfig& config,
                                    const char* display_name, uint32_t window) {
    auto connection = winsys::x11::Connection::open(display_name);
    auto surface = connection ? winsys::create_x11_surface(connection->get(), window) : nullptr;
    if (!surface)
        return {};
    return gl::create_window(
        device, config,
        std::make_unique<SwapchainWindow>(device, config.color, std::move(connection), std::move(surface)));
}

} // namespace tepui::gl_winsys
