#include "winsys/x11/surface.h"

#include "winsys/x11/presenter.h"
#include "winsys/x11/request.h"
#include "winsys/x11/visuals.h"

#include <algorithm>
#include <cstring>

namespace tepui::winsys::x11 {

namespace {

// A server without DRI3 is virtual or remote. It has no refresh to wait for, although it would make one up.
std::unique_ptr<Presenter> create_presenter(const Target& target, hal::Device& device,
                                            const SwapchainDesc& desc) {
    const Sharing sharing = find_sharing(target.get());
    const bool is_paced = target.is_window && (sharing.dma_bufs || vblank_mode() == VblankMode::Always);
    std::unique_ptr<Presenter> presenter;
    if (is_paced && sharing.dma_bufs && !device.capabilities().is_cpu)
        presenter = create_pixmap_presenter(target, device, desc, true);
    if (!presenter && is_paced && sharing.segment_pixmaps)
        presenter = create_pixmap_presenter(target, device, desc, false);
    if (!presenter && sharing.segments)
        presenter = create_copy_presenter(target, device, desc, true);
    return presenter ? std::move(presenter) : create_copy_presenter(target, device, desc, false);
}

class X11Surface final : public Surface {
public:
    explicit X11Surface(Target target) : target_(std::move(target)) {}

    std::optional<hal::Extent3D> extent() override {
        const auto geometry = is_connected() ? get_geometry(target_.get(), target_.drawable) : nullptr;
        if (!geometry)
            return {};
        return hal::Extent3D{geometry->width, geometry->height};
    }

    Flags<Alpha> alpha_modes() const override {
        return target_.depth == kTranslucentDepth ? Alpha::Blended : Alpha::Ignored;
    }

    std::unique_ptr<Swapchain> create_swapchain(hal::Device& device, const SwapchainDesc& desc) override {
        auto presenter = is_connected() ? create_presenter(target_, device, desc) : nullptr;
        return presenter ? create_present_queue(device, std::move(presenter)) : nullptr;
    }

    Ref<hal::Image> read(hal::Device& device, Format format) override {
        const std::optional<hal::Extent3D> size = extent();
        if (!size || std::max(size->width, size->height) > device.capabilities().max_image_size)
            return {};
        const auto pixels = await(xcb_get_image_reply, target_.get(),
                                  xcb_get_image(target_.get(), XCB_IMAGE_FORMAT_Z_PIXMAP, target_.drawable, 0,
                                                0, size->width, size->height, UINT32_MAX));
        const std::optional<Buffer> buffer = Buffer::in_device_memory(
            device, {.format = format, .extent = *size, .usage = kGlUsage, .linear = true});
        const size_t row_bytes = size_t{size->width} * kPixelBytes;
        if (!buffer || !pixels || size_t{pixels->length} * 4 < row_bytes * size->height)
            return {};
        for (uint32_t y = 0; y < size->height; ++y)
            std::memcpy(buffer->row(y), xcb_get_image_data(pixels.get()) + y * row_bytes, row_bytes);
        return buffer->image;
    }

private:
    bool is_connected() {
        const Ref<Connection> usable = target_.connection->for_this_process();
        if (usable && usable != target_.connection)
            target_.connection = usable;
        return static_cast<bool>(usable);
    }

    Target target_;
};

} // namespace

std::unique_ptr<Surface> create_surface(const Ref<Connection>& connection, uintptr_t drawable) {
    if (drawable > UINT32_MAX)
        return nullptr;
    const auto request = xcb_get_window_attributes(connection->get(), drawable);
    const auto geometry = get_geometry(connection->get(), drawable);
    const auto attributes = await(xcb_get_window_attributes_reply, connection->get(), request);
    if (!geometry)
        return nullptr;
    // A pixmap has no attributes.
    if (attributes ? attributes->_class != XCB_WINDOW_CLASS_INPUT_OUTPUT ||
                         !is_presentable(connection->get(), attributes->visual)
                   : geometry->depth != kOpaqueDepth && geometry->depth != kTranslucentDepth)
        return nullptr;
    return std::make_unique<X11Surface>(
        Target{connection, static_cast<uint32_t>(drawable), geometry->depth, attributes != nullptr});
}

} // namespace tepui::winsys::x11
