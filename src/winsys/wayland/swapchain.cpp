#include "winsys/wayland/swapchain.h"

#include "winsys/buffer.h"
#include "winsys/dma_buf.h"

#include <algorithm>
#include <wayland-egl-backend.h>

namespace tepui::winsys::wayland {

namespace {

// A compositor may hold one buffer on the screen, one for the next refresh, and one that it has yet to use.
constexpr uint32_t kSpareImages = 2;
// A hidden surface gets no frame callbacks, and its application must still handle events.
constexpr uint64_t kLongestFrameNs = 1'000'000'000;

using WaylandBuffer = Owned<wl_buffer>;

// Both APIs promise that a present commits the surface before it returns, so there is no thread.
class WaylandSwapchain final : public Swapchain {
public:
    WaylandSwapchain(Window& window, hal::Device& device, const SwapchainDesc& desc)
        : window_(&window), compositor_(*window.compositor), device_(&device), desc_(desc),
          has_alpha_(!desc.is_opaque && describe(desc.format).color[3].bits), queue_(compositor_.display()) {}

    ~WaylandSwapchain() override {
        shared_.clear();
        wl_display_flush(compositor_.display());
    }

    bool share_dma_bufs() {
        return !device_->capabilities().is_cpu && compositor_.takes_linear(fourcc()) &&
               share(Buffer::in_dma_buf, &WaylandSwapchain::wrap_dma_buf);
    }

    bool share_pages() {
        return compositor_.shm() && share(Buffer::in_shared_pages, &WaylandSwapchain::wrap_pages);
    }

    std::span<const Ref<hal::Image>> images() const override { return buffers_.images(); }

    // The one released last is taken, so that spare images stay untouched and cost no memory.
    std::optional<uint32_t> acquire(uint64_t timeout_ns) override {
        queue_.dispatch_until([] { return false; }, 0);
        if (!queue_.dispatch_until([this] { return !free_.empty(); }, timeout_ns))
            return {};
        const uint32_t image = free_.back();
        free_.pop_back();
        return image;
    }

    void present(const Frame& frame) override {
        is_lost_ = !wait_until_ready(*device_, frame.ready) || !window_->surface;
        if (is_lost_)
            return free_.push_back(frame.image);
        buffers_.buffers()[frame.image].update_pages();
        if (frame.mode == PresentMode::Fifo || frame.mode == PresentMode::FifoRelaxed)
            pace();
        attach(shared_[frame.image].get());
        damage(std::exchange(has_presented_, true) ? frame.damage : std::span<const hal::Rect>());
        wl_surface_commit(window_->surface);
        wl_display_flush(compositor_.display());
    }

    SurfaceStatus status() override {
        return is_lost_ || wl_display_get_error(compositor_.display()) ? SurfaceStatus::Lost
                                                                       : SurfaceStatus::Ok;
    }

private:
    uint32_t fourcc() const { return fourcc_of(desc_.format, has_alpha_); }

    bool share(BufferSet::Make make, WaylandBuffer (WaylandSwapchain::*wrap)(const Buffer&)) {
        static constexpr wl_buffer_listener kListener = {.release = [](void* self, wl_buffer* buffer) {
            static_cast<WaylandSwapchain*>(self)->release(buffer);
        }};
        shared_.clear();
        if (!buffers_.allocate(make, *device_, desc_.image(), desc_.image_count + kSpareImages))
            return false;
        for (const Buffer& buffer : buffers_.buffers()) {
            if (!shared_.emplace_back((this->*wrap)(buffer)))
                return false;
            wl_buffer_add_listener(shared_.back().get(), &kListener, this);
        }
        for (uint32_t image = shared_.size(); image-- > 0;)
            free_.push_back(image);
        return true;
    }

    WaylandBuffer wrap_pages(const Buffer& buffer) {
        const File file = std::move(buffer.pages->file);
        if (buffer.pages->size > INT32_MAX)
            return {};
        const Owned<wl_shm_pool> pool(
            wl_shm_create_pool(queue_.wrap(compositor_.shm()).get(), file.get(), buffer.pages->size));
        return WaylandBuffer(!pool ? nullptr
                                   : wl_shm_pool_create_buffer(
                                         pool.get(), buffer.offset, desc_.width, desc_.height, buffer.pitch,
                                         has_alpha_ ? WL_SHM_FORMAT_ARGB8888 : WL_SHM_FORMAT_XRGB8888));
    }

    // It waits for the answer, because a refusal of the immediate request would end the connection.
    WaylandBuffer wrap_dma_buf(const Buffer& buffer) {
        using Answer = std::optional<WaylandBuffer>;
        using Parameters = zwp_linux_buffer_params_v1;
        static constexpr zwp_linux_buffer_params_v1_listener kListener = {
            .created = [](void* answer, Parameters*,
                          wl_buffer* made) { static_cast<Answer*>(answer)->emplace(made); },
            .failed = [](void* answer, Parameters*) { static_cast<Answer*>(answer)->emplace(); },
        };
        const File dma_buf(buffer.memory->export_fd());
        const Owned<Parameters> parameters(
            zwp_linux_dmabuf_v1_create_params(queue_.wrap(compositor_.linux_dmabuf()).get()));
        if (!dma_buf || !parameters)
            return {};
        Answer answer;
        zwp_linux_buffer_params_v1_add_listener(parameters.get(), &kListener, &answer);
        zwp_linux_buffer_params_v1_add(parameters.get(), dma_buf.get(), 0, buffer.offset, buffer.pitch,
                                       kLinearModifier >> 32, kLinearModifier);
        zwp_linux_buffer_params_v1_create(parameters.get(), desc_.width, desc_.height, fourcc(), 0);
        queue_.dispatch_until([&] { return answer.has_value(); }, hal::kForever);
        return answer ? std::move(*answer) : nullptr;
    }

    void release(wl_buffer* buffer) {
        const uint32_t image = std::ranges::find(shared_, buffer, &WaylandBuffer::get) - shared_.begin();
        if (!std::ranges::count(free_, image))
            free_.push_back(image);
    }

    // Waits until the compositor has used the last frame, and asks to hear the same of the next.
    void pace() {
        static constexpr wl_callback_listener kListener = {.done = [](void* self, wl_callback*, uint32_t) {
            static_cast<WaylandSwapchain*>(self)->frame_callback_.reset();
        }};
        queue_.dispatch_until([this] { return !frame_callback_; }, kLongestFrameNs);
        frame_callback_.reset(wl_surface_frame(queue_.wrap(window_->surface).get()));
        if (frame_callback_)
            wl_callback_add_listener(frame_callback_.get(), &kListener, this);
    }

    void attach(wl_buffer* buffer) {
        int x = 0;
        int y = 0;
        if (wl_egl_window* window = window_->egl_window) {
            x = std::exchange(window->dx, 0);
            y = std::exchange(window->dy, 0);
            window->attached_width = static_cast<int>(desc_.width);
            window->attached_height = static_cast<int>(desc_.height);
        }
        if ((x || y) && wl_surface_get_version(window_->surface) >= WL_SURFACE_OFFSET_SINCE_VERSION)
            wl_surface_offset(window_->surface, std::exchange(x, 0), std::exchange(y, 0));
        wl_surface_attach(window_->surface, buffer, x, y);
    }

    // An older surface takes damage in coordinates of its own, whose scale we do not know.
    void damage(std::span<const hal::Rect> areas) {
        wl_surface* surface = window_->surface;
        if (areas.empty() || wl_surface_get_version(surface) < WL_SURFACE_DAMAGE_BUFFER_SINCE_VERSION)
            return wl_surface_damage(surface, 0, 0, INT32_MAX, INT32_MAX);
        for (const hal::Rect& area : areas)
            wl_surface_damage_buffer(surface, area.x, area.y, area.width, area.height);
    }

    const Ref<Window> window_;
    const Compositor& compositor_;
    const Ref<hal::Device> device_;
    const SwapchainDesc desc_;
    const bool has_alpha_;
    const EventQueue queue_;
    BufferSet buffers_;
    std::vector<WaylandBuffer> shared_; // by image
    std::vector<uint32_t> free_;        // it has room for all, so no listener allocates
    Owned<wl_callback> frame_callback_;
    bool has_presented_ = false;
    bool is_lost_ = false;
};

} // namespace

std::unique_ptr<Swapchain> create_swapchain(Window& window, hal::Device& device, const SwapchainDesc& desc) {
    auto swapchain = std::make_unique<WaylandSwapchain>(window, device, desc);
    return swapchain->share_dma_bufs() || swapchain->share_pages() ? std::move(swapchain) : nullptr;
}

} // namespace tepui::winsys::wayland
