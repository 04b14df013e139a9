#include "winsys/present_queue.h"

namespace tepui::winsys {

namespace {

class HeadlessPresenter final : public Presenter {
public:
    SurfaceStatus show(const Frame& frame, FunctionRef<void(uint32_t)> release) noexcept override {
        release(frame.image);
        return SurfaceStatus::Ok;
    }
};

class HeadlessSurface final : public Surface {
public:
    std::unique_ptr<Swapchain> create_swapchain(hal::Device& device, const SwapchainDesc& desc) override {
        auto presenter = std::make_unique<HeadlessPresenter>();
        if (!presenter->buffers.allocate(Buffer::in_device_memory, device, desc.image(), desc.image_count))
            return nullptr;
        return create_present_queue(device, std::move(presenter));
    }
};

} // namespace

std::unique_ptr<Surface> create_headless_surface() {
    return std::make_unique<HeadlessSurface>();
}

} // namespace tepui::winsys
