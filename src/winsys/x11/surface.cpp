#include "winsys/x11/connection.h"
#include "winsys/x11/presenter.h"
#include "winsys/x11/request.h"

namespace tepui::winsys {

namespace {

constexpr uint8_t kDepthWithoutAlpha = 24;
constexpr uint8_t kDepthWithAlpha = 32;

class X11Surface final : public Surface {
public:
    X11Surface(xcb_connection_t* connection, xcb_window_t window, uint8_t depth)
        : connection_(connection), window_(window), depth_(depth) {}

    std::optional<hal::Extent3D> extent() override {
        const auto geometry = x11::get_geometry(connection_, window_);
        if (!geometry)
            return {};
        return hal::Extent3D{geometry->width, geometry->height};
    }

    bool has_alpha() const override { return depth_ == kDepthWithAlpha; }

    std::unique_ptr<Swapchain> create_swapchain(hal::Device& device, const SwapchainDesc& desc) override {
        auto presenter = x11::create_presenter(connection_, window_, depth_, device, desc);
        return presenter ? std::make_unique<PresentQueue>(device, std::move(presenter)) : nullptr;
    }

private:
    xcb_connection_t* connection_;
    xcb_window_t window_;
    uint8_t depth_;
};

} // namespace

std::unique_ptr<Surface> create_x11_surface(xcb_connection_t* connection, uint32_t window) {
    const auto request = xcb_get_window_attributes(connection, window);
    const auto geometry = x11::get_geometry(connection, window);
    const auto attributes = x11::await(xcb_get_window_attributes_reply, connection, request);
    if (!geometry)
        return nullptr;
    // A pixmap has no attributes.
    if (attributes ? attributes->_class != XCB_WINDOW_CLASS_INPUT_OUTPUT ||
                         !x11::is_presentable(connection, attributes->visual)
                   : geometry->depth < kDepthWithoutAlpha)
        return nullptr;
    return std::make_unique<X11Surface>(connection, window, geometry->depth);
}

} // namespace tepui::winsys
