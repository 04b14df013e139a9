#include "winsys/wayland/event_queue.h"

#include "winsys/deadline.h"

#include <cerrno>
#include <new>
#include <poll.h>

namespace tepui::winsys::wayland {

EventQueue::EventQueue(wl_display* display) : display_(display), queue_(wl_display_create_queue(display)) {
    if (!queue_)
        throw std::bad_alloc();
}

void* EventQueue::create_wrapper(void* proxy) const {
    auto* wrapper = static_cast<wl_proxy*>(wl_proxy_create_wrapper(proxy));
    if (!wrapper)
        throw std::bad_alloc();
    wl_proxy_set_queue(wrapper, queue_.get());
    return wrapper;
}

bool EventQueue::round_trip() const {
    return wl_display_roundtrip_queue(display_, queue_.get()) >= 0;
}

// The application's threads may be reading too, and libwayland has them take turns.
bool EventQueue::read_events(int timeout_ms) const {
    if (wl_display_prepare_read_queue(display_, queue_.get()) != 0)
        return true;
    const bool is_full = wl_display_flush(display_) < 0 && errno == EAGAIN;
    pollfd socket = {.fd = wl_display_get_fd(display_),
                     .events = static_cast<short>(is_full ? POLLIN | POLLOUT : POLLIN)};
    if (poll(&socket, 1, timeout_ms) > 0 && socket.revents != POLLOUT)
        return wl_display_read_events(display_) == 0;
    wl_display_cancel_read(display_);
    return true;
}

bool EventQueue::dispatch_until(FunctionRef<bool()> is_done, uint64_t timeout_ns) const {
    const Deadline deadline(timeout_ns);
    for (bool has_read = false; wl_display_dispatch_queue_pending(display_, queue_.get()) >= 0;
         has_read = true) {
        if (is_done())
            return true;
        if ((has_read && deadline.left_ns() == 0) || !read_events(deadline.left_ms()))
            return false;
    }
    return false;
}

} // namespace tepui::winsys::wayland
