#include "winsys/window_system.h"

#include "winsys/wayland/swapchain.h"

#include <wayland-egl-backend.h>

namespace tepui::winsys::wayland {

namespace {

// A wl_surface has no size until a buffer gives it one.
class WaylandSurface : public Surface {
public:
    WaylandSurface(const Ref<Compositor>& compositor, wl_surface* surface) {
        window_->compositor = compositor;
        window_->surface = surface;
    }

    std::unique_ptr<Swapchain> create_swapchain(hal::Device& device, const SwapchainDesc& desc) final {
        return wayland::create_swapchain(*window_, device, desc);
    }

protected:
    const Ref<Window> window_ = make_ref<Window>();
};

class EglSurface final : public WaylandSurface {
public:
    EglSurface(const Ref<Compositor>& compositor, wl_egl_window& native)
        : WaylandSurface(compositor, native.surface) {
        window_->egl_window = &native;
        native.driver_private = window_.get();
        native.destroy_window_callback = [](void* window) { forget(*static_cast<Window*>(window)); };
    }

    ~EglSurface() override { forget(*window_); }

    std::optional<hal::Extent3D> extent() override {
        const wl_egl_window* native = window_->egl_window;
        if (!native)
            return {};
        return hal::Extent3D{static_cast<uint32_t>(native->width), static_cast<uint32_t>(native->height)};
    }

private:
    static void forget(Window& window) {
        window.surface = nullptr;
        if (wl_egl_window* native = std::exchange(window.egl_window, nullptr)) {
            native->driver_private = nullptr;
            native->destroy_window_callback = nullptr;
        }
    }
};

class WaylandWindowSystem final : public WindowSystem {
public:
    explicit WaylandWindowSystem(Ref<Compositor> compositor) : compositor_(std::move(compositor)) {}

    Visuals visuals() const override { return {.opaque = {0}, .translucent = {0}}; }

    std::unique_ptr<Surface> open_window(uintptr_t native) override {
        return std::make_unique<WaylandSurface>(compositor_, reinterpret_cast<wl_surface*>(native));
    }

    std::unique_ptr<Surface> open_gl_window(uintptr_t native) override {
        auto& window = *reinterpret_cast<wl_egl_window*>(native);
        if (window.version != WL_EGL_WINDOW_VERSION)
            return nullptr;
        // The window now belongs to the new surface, and one that is destroyed but still current loses it.
        if (window.destroy_window_callback)
            window.destroy_window_callback(window.driver_private);
        return std::make_unique<EglSurface>(compositor_, window);
    }

private:
    const Ref<Compositor> compositor_;
};

Ref<WindowSystem> open(const NativeDisplay& display) {
    const Ref<Compositor> compositor = Compositor::open(static_cast<wl_display*>(display.handle));
    return compositor ? make_ref<WaylandWindowSystem>(compositor) : nullptr;
}

} // namespace

} // namespace tepui::winsys::wayland

const tepui::winsys::Module tepui_window_system = {tepui::winsys::wayland::open};
