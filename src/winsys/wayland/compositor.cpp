#include "winsys/wayland/compositor.h"

#include "winsys/dma_buf.h"

#include <algorithm>
#include <string_view>

// The protocol's tables, after the header that gives them C linkage. The module's list of exports hides them.
#include "linux-dmabuf-tables.inc"

namespace tepui::winsys::wayland {

namespace {

// The last version that lists formats and modifiers in events.
constexpr uint32_t kLinuxDmabufVersion = 3;
// No more are kept, so that a listener, which libwayland calls, never allocates.
constexpr size_t kMostFormats = 256;

} // namespace

Ref<Compositor> Compositor::open(wl_display* applications) {
    OwnDisplay own(applications ? nullptr : wl_display_connect(nullptr));
    wl_display* display = applications ? applications : own.get();
    const Ref<Compositor> compositor = display ? new Compositor(std::move(own), display) : nullptr;
    return compositor && compositor->find_globals() ? compositor : nullptr;
}

bool Compositor::takes_linear(uint32_t fourcc) const {
    return std::ranges::count(linear_formats_, fourcc);
}

bool Compositor::find_globals() {
    static constexpr wl_registry_listener kListener = {
        .global =
            [](void* self, wl_registry* registry, uint32_t name, const char* interface, uint32_t version) {
                static_cast<Compositor*>(self)->add_global(registry, name, interface, version);
            },
        .global_remove = [](void*, wl_registry*, uint32_t) {},
    };
    linear_formats_.reserve(kMostFormats);
    const Owned<wl_registry> registry(wl_display_get_registry(queue_.wrap(display_).get()));
    if (!registry)
        return false;
    wl_registry_add_listener(registry.get(), &kListener, this);
    // The second brings the formats.
    return queue_.round_trip() && queue_.round_trip();
}

void Compositor::add_global(wl_registry* registry, uint32_t name, const char* interface, uint32_t version) {
    static constexpr zwp_linux_dmabuf_v1_listener kListener = {
        .format = [](void*, zwp_linux_dmabuf_v1*, uint32_t) {},
        .modifier =
            [](void* list, zwp_linux_dmabuf_v1*, uint32_t fourcc, uint32_t high, uint32_t low) {
                auto& formats = *static_cast<std::vector<uint32_t>*>(list);
                if ((uint64_t{high} << 32 | low) == kLinearModifier && formats.size() < kMostFormats)
                    formats.push_back(fourcc);
            },
    };
    const std::string_view kind = interface;
    if (kind == wl_shm_interface.name && !shm_)
        shm_.reset(static_cast<wl_shm*>(wl_registry_bind(registry, name, &wl_shm_interface, 1)));
    if (kind == zwp_linux_dmabuf_v1_interface.name && version >= kLinuxDmabufVersion && !linux_dmabuf_) {
        linux_dmabuf_.reset(static_cast<zwp_linux_dmabuf_v1*>(
            wl_registry_bind(registry, name, &zwp_linux_dmabuf_v1_interface, kLinuxDmabufVersion)));
        if (linux_dmabuf_)
            zwp_linux_dmabuf_v1_add_listener(linux_dmabuf_.get(), &kListener, &linear_formats_);
    }
}

} // namespace tepui::winsys::wayland
