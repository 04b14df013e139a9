#include "gl_winsys/window.h"

#include <algorithm>

namespace tepui::gl_winsys {

namespace {

using winsys::PresentMode;
using winsys::VblankMode;

constexpr size_t kNumbersInRectangle = 4;

// Turned over, and inside the image.
std::vector<hal::Rect> convert_damage(std::span<const int32_t> numbers, const hal::Extent3D& extent) {
    std::vector<hal::Rect> damage;
    for (; numbers.size() >= kNumbersInRectangle; numbers = numbers.subspan(kNumbersInRectangle)) {
        const int64_t top = int64_t{extent.height} - numbers[1] - numbers[3];
        const hal::Rect area = winsys::clip(numbers[0], top, numbers[2], numbers[3], extent);
        if (area.width)
            damage.push_back(area);
    }
    return damage;
}

class SwapchainWindow final : public gl::WindowBackend {
public:
    SwapchainWindow(hal::Device& device, std::unique_ptr<winsys::Surface> surface, const WindowDesc& desc)
        : device_(&device), surface_(std::move(surface)), desc_(desc) {}

    std::optional<hal::Extent3D> extent() override {
        const std::optional<hal::Extent3D> extent = surface_->extent();
        const uint32_t limit = device_->capabilities().max_image_size;
        if (!extent)
            return {};
        return hal::Extent3D{std::min(extent->width, limit), std::min(extent->height, limit)};
    }

    Ref<hal::Image> acquire() override {
        const std::optional<hal::Extent3D> size = extent();
        if (!size)
            return {};
        if (!swapchain_ || *size != extent_ || swapchain_->status() == winsys::SurfaceStatus::Lost)
            recreate_swapchain(*size);
        if (swapchain_ && !acquired_)
            acquired_ = swapchain_->acquire(hal::kForever);
        return acquired_ ? swapchain_->images()[*acquired_] : nullptr;
    }

    void present(hal::TimelinePoint ready, const gl::Swap& swap) override {
        const std::optional<uint32_t> image = std::exchange(acquired_, std::nullopt);
        if (!image)
            return;
        const PresentMode mode = swap.interval == 0  ? PresentMode::Immediate
                                 : swap.interval > 0 ? PresentMode::Fifo
                                                     : PresentMode::FifoRelaxed;
        swapchain_->present({*image, ready, mode, convert_damage(swap.damage, extent_)});
        retired_.reset();
    }

    void wait_for_presents() override {
        if (swapchain_)
            swapchain_->wait_for_presents();
    }

    Ref<hal::Image> read() override {
        if (!desc_.is_pixmap)
            return {};
        wait_for_presents();
        return surface_->read(*device_, desc_.format);
    }

private:
    void recreate_swapchain(hal::Extent3D extent) {
        wait_for_presents();
        acquired_.reset();
        if (!retired_)
            retired_ = std::move(swapchain_);
        swapchain_.reset();
        extent_ = extent;
        swapchain_ = winsys::create_swapchain(*surface_, *device_,
                                              {.format = desc_.format,
                                               .width = extent.width,
                                               .height = extent.height,
                                               .usage = winsys::kGlUsage,
                                               .is_opaque = desc_.is_opaque});
    }

    const Ref<hal::Device> device_;
    const std::unique_ptr<winsys::Surface> surface_;
    const WindowDesc desc_;
    std::unique_ptr<winsys::Swapchain> swapchain_;
    std::unique_ptr<winsys::Swapchain> retired_; // whose last image a compositor may still be showing
    hal::Extent3D extent_;
    std::optional<uint32_t> acquired_;
};

} // namespace

std::unique_ptr<gl::WindowBackend>
create_backend(hal::Device& device, std::unique_ptr<winsys::Surface> surface, const WindowDesc& desc) {
    return std::make_unique<SwapchainWindow>(device, std::move(surface), desc);
}

int default_swap_interval() {
    return winsys::vblank_mode() >= VblankMode::OnByDefault;
}

int allowed_swap_interval(int wanted) {
    switch (winsys::vblank_mode()) {
    case VblankMode::Never: return 0;
    case VblankMode::Always: return 1;
    default: return std::clamp(wanted, -kMaxSwapInterval, kMaxSwapInterval);
    }
}

} // namespace tepui::gl_winsys
