#include "gbm/surface.h"

#include "winsys/buffer.h"
#include "winsys/dma_buf.h"

#include <algorithm>

namespace tepui::gbm {

namespace {

// One on the screen, one that waits for a flip, one that waits to be flipped to, and one to draw to.
constexpr size_t kBufferCount = 4;

// The application may lock the front buffer as soon as the swap returns, so a present waits for the device.
class Swapchain final : public winsys::Swapchain {
public:
    Swapchain(Ref<Surface> surface, hal::Device& device, std::vector<Ref<hal::Image>> images)
        : surface_(std::move(surface)), device_(&device), images_(std::move(images)) {}

    std::span<const Ref<hal::Image>> images() const override { return images_; }
    // Only the application frees a buffer, so there is nothing to wait for.
    std::optional<uint32_t> acquire(uint64_t) override { return surface_->acquire(); }

    void present(const winsys::Frame& frame) override {
        winsys::wait_until_ready(*device_, frame.ready);
        surface_->present(frame.image);
    }

    winsys::SurfaceStatus status() override {
        return surface_->is_destroyed() ? winsys::SurfaceStatus::Lost : winsys::SurfaceStatus::Ok;
    }

private:
    const Ref<Surface> surface_;
    const Ref<hal::Device> device_;
    const std::vector<Ref<hal::Image>> images_;
};

class Window final : public winsys::Surface {
public:
    explicit Window(gbm::Surface& surface) : surface_(&surface) {}

    std::optional<hal::Extent3D> extent() override {
        if (surface_->is_destroyed())
            return {};
        return hal::Extent3D{surface_->width, surface_->height};
    }

    std::unique_ptr<winsys::Swapchain> create_swapchain(hal::Device& device,
                                                        const winsys::SwapchainDesc& desc) override {
        std::vector<Ref<hal::Image>> images = surface_->import_images(device, desc.format);
        return images.empty() ? nullptr : std::make_unique<Swapchain>(surface_, device, std::move(images));
    }

private:
    const Ref<gbm::Surface> surface_;
};

class WindowSystem final : public winsys::WindowSystem {
public:
    winsys::Visuals visuals() const override {
        return {.opaque = {GBM_FORMAT_XRGB8888}, .translucent = {GBM_FORMAT_ARGB8888}};
    }

    std::unique_ptr<winsys::Surface> open_gl_window(uintptr_t native) override {
        auto& surface = *static_cast<Surface*>(reinterpret_cast<gbm_surface*>(native));
        const bool can_draw = surface.format == GBM_FORMAT_XRGB8888 || surface.format == GBM_FORMAT_ARGB8888;
        return can_draw ? std::make_unique<Window>(surface) : nullptr;
    }
};

} // namespace

Ref<Surface> Surface::create(Device& device, const Layout& layout, uint32_t usage) {
    Ref<Surface> surface = new Surface;
    static_cast<gbm_surface&>(*surface) = {&device, layout.width, layout.height, layout.format, usage};
    while (surface->slots_.size() < kBufferCount) {
        surface->slots_.push_back({Buffer::allocate(device, layout, usage)});
        if (!surface->slots_.back().buffer)
            return {};
    }
    return surface;
}

// The application's callbacks run without the lock.
void Surface::drop_buffers() {
    std::unique_lock lock(mutex_);
    const std::vector<Slot> slots = std::exchange(slots_, {});
    lock.unlock();
    for (const Slot& slot : slots) {
        if (slot.buffer->destroy_user_data)
            slot.buffer->destroy_user_data(slot.buffer.get(), slot.buffer->user_data);
    }
}

Buffer* Surface::lock_front() {
    const std::lock_guard lock(mutex_);
    const auto front = std::ranges::find(slots_, State::Front, &Slot::state);
    if (front == slots_.end())
        return nullptr;
    front->state = State::Locked;
    return front->buffer.get();
}

void Surface::unlock(const gbm_bo* buffer) {
    const std::lock_guard lock(mutex_);
    for (Slot& slot : slots_) {
        if (slot.buffer.get() == buffer && slot.state == State::Locked)
            slot.state = State::Free;
    }
}

bool Surface::has_free_buffers() {
    return acquire().has_value();
}

std::vector<Ref<hal::Image>> Surface::import_images(hal::Device& driver, Format color) {
    const std::lock_guard lock(mutex_);
    std::vector<Ref<hal::Image>> images;
    hal::ImageDesc desc = winsys::shared_image(driver, color, {width, height});
    for (const Slot& slot : slots_) {
        desc.row_pitch = slot.buffer->pitch;
        const auto imported =
            winsys::Buffer::import(driver, desc, slot.buffer->dma_buf.get(), slot.buffer->offset);
        if (!imported)
            return {};
        images.push_back(imported->image);
    }
    return images;
}

std::optional<uint32_t> Surface::acquire() {
    const std::lock_guard lock(mutex_);
    const auto slot = std::ranges::find(slots_, State::Free, &Slot::state);
    return slot == slots_.end() ? std::nullopt : std::optional<uint32_t>(slot - slots_.begin());
}

void Surface::present(uint32_t index) {
    const std::lock_guard lock(mutex_);
    for (size_t each = 0; each < slots_.size(); ++each) {
        if (each == index || slots_[each].state == State::Front)
            slots_[each].state = each == index ? State::Front : State::Free;
    }
}

bool Surface::is_destroyed() {
    const std::lock_guard lock(mutex_);
    return slots_.empty();
}

Ref<winsys::WindowSystem> create_window_system() {
    return make_ref<WindowSystem>();
}

} // namespace tepui::gbm
