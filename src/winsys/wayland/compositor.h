#pragma once

#include "util/ref.h"
#include "winsys/wayland/event_queue.h"

#include <vector>

namespace tepui::winsys::wayland {

// A connection, and the ways in which its compositor takes buffers.
class Compositor : public RefCounted {
public:
    // Without the application's display, it connects to the one that the environment names. Null if it does
    // not answer.
    static Ref<Compositor> open(wl_display* applications);

    wl_display* display() const { return display_; }
    // Null if the compositor lacks them.
    wl_shm* shm() const { return shm_.get(); }
    zwp_linux_dmabuf_v1* linux_dmabuf() const { return linux_dmabuf_.get(); }
    bool takes_linear(uint32_t fourcc) const;

private:
    using OwnDisplay = Owned<wl_display>;

    Compositor(OwnDisplay own, wl_display* display)
        : own_display_(std::move(own)), display_(display), queue_(display) {}

    bool find_globals();
    void add_global(wl_registry* registry, uint32_t name, const char* interface, uint32_t version);

    const OwnDisplay own_display_;
    wl_display* const display_;
    const EventQueue queue_;
    Owned<wl_shm> shm_;
    Owned<zwp_linux_dmabuf_v1> linux_dmabuf_;
    std::vector<uint32_t> linear_formats_;
};

} // namespace tepui::winsys::wayland
