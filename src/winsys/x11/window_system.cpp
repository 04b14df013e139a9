#include "winsys/window_system.h"

#include "winsys/x11/request.h"
#include "winsys/x11/surface.h"
#include "winsys/x11/visuals.h"

// Last, because its macros collide with our names.
#include <X11/Xlib-xcb.h>

namespace tepui::winsys::x11 {

namespace {

class X11WindowSystem final : public WindowSystem {
public:
    X11WindowSystem(Ref<Connection> connection, int screen, std::string name, Display* xlib)
        : connection_(std::move(connection)), screen_(screen), name_(std::move(name)), xlib_(xlib) {}

    Visuals visuals() const override { return presentable_visuals(connection_->get(), screen_); }
    bool can_present_in(uint32_t visual) const override { return is_presentable(connection_->get(), visual); }
    bool has_pixmaps() const override { return true; }

    std::unique_ptr<Surface> open_window(uintptr_t native) override {
        const Ref<Connection> connection = connection_->for_this_process();
        return connection ? create_surface(connection, native) : nullptr;
    }

    // Programs lock and close an Xlib display without a thought for GL, so each window gets a connection.
    std::unique_ptr<Surface> open_gl_window(uintptr_t native) override {
        const Ref<Connection> own = Connection::open(name_);
        if (!own)
            return open_window(native);
        // The request that creates the window may still be in the application's buffer.
        wait_native();
        return create_surface(own, native);
    }

    void wait_native() override {
        if (xlib_)
            XSync(xlib_, False);
        else if (name_.empty())
            await(xcb_get_input_focus_reply, connection_->get(), xcb_get_input_focus(connection_->get()));
    }

private:
    const Ref<Connection> connection_;
    const int screen_;
    const std::string name_; // empty for an xcb connection, which does not tell
    Display* const xlib_;
};

Ref<WindowSystem> open(const NativeDisplay& display) {
    auto* xlib = display.platform == Platform::Xlib ? static_cast<Display*>(display.handle) : nullptr;
    std::string name = xlib ? DisplayString(xlib) : display.handle ? "" : XDisplayName(nullptr);
    int default_screen = xlib ? DefaultScreen(xlib) : 0;
    const Ref<Connection> connection =
        !display.handle ? Connection::open(name, &default_screen)
                        : make_ref<Connection>(xlib ? XGetXCBConnection(xlib)
                                                    : static_cast<xcb_connection_t*>(display.handle));
    const xcb_setup_t* setup = connection ? xcb_get_setup(connection->get()) : nullptr;
    if (!setup || display.screen >= setup->roots_len)
        return {};
    return make_ref<X11WindowSystem>(connection, display.screen < 0 ? default_screen : display.screen,
                                     std::move(name), xlib);
}

} // namespace

} // namespace tepui::winsys::x11

const tepui::winsys::Module tepui_window_system = {tepui::winsys::x11::open};
