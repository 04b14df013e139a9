#include "egl/platform.h"

#include "gl_winsys/window.h"
#include "winsys/x11/connection.h"
#include "winsys/x11/request.h"

#include <X11/Xlib.h>

namespace tepui::egl {

namespace {

class X11Platform final : public Platform {
public:
    X11Platform(Display* display, std::string name, std::unique_ptr<winsys::x11::Connection> connection,
                int screen)
        : display_(display), name_(std::move(name)), connection_(std::move(connection)), screen_(screen) {}

    uint32_t visual() const override {
        const auto visuals = winsys::x11::presentable_visuals(connection_->get(), screen_);
        return visuals.empty() ? 0 : visuals.front().id;
    }

    Ref<gl::Drawable> create_window(hal::Device& device, const gl::FramebufferConfig& config,
                                    uint32_t window) override {
        // The request that creates the window may still be in the application's buffer.
        wait_native();
        return gl_winsys::create_x11_window(device, config, name_.c_str(), window);
    }

    std::optional<hal::Extent3D> window_extent(uint32_t window) const override {
        const auto geometry = winsys::x11::get_geometry(connection_->get(), window);
        if (!geometry)
            return {};
        return hal::Extent3D{geometry->width, geometry->height};
    }

    void wait_native() override {
        if (display_)
            XSync(display_, False);
    }

private:
    Display* display_;
    std::string name_;
    std::unique_ptr<winsys::x11::Connection> connection_;
    int screen_;
};

} // namespace

std::unique_ptr<Platform> open_x11_platform(void* xlib_display, int screen) {
    auto* display = static_cast<Display*>(xlib_display);
    std::string name = display ? DisplayString(display) : XDisplayName(nullptr);
    auto connection = name.empty() ? nullptr : winsys::x11::Connection::open(name.c_str());
    if (!connection || screen >= connection->screen_count())
        return nullptr;
    if (screen < 0)
        screen = display ? DefaultScreen(display) : connection->default_screen();
    return std::make_unique<X11Platform>(display, std::move(name), std::move(connection), screen);
}

} // namespace tepui::egl
