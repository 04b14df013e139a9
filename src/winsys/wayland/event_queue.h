#pragma once

#include "linux-dmabuf-client.h"
#include "util/function_ref.h"

#include <cstdint>
#include <memory>
#include <wayland-client.h>

namespace tepui::winsys::wayland {

struct Destroy {
    void operator()(wl_buffer* buffer) const { wl_buffer_destroy(buffer); }
    void operator()(wl_callback* callback) const { wl_callback_destroy(callback); }
    void operator()(wl_display* display) const { wl_display_disconnect(display); }
    void operator()(wl_event_queue* queue) const { wl_event_queue_destroy(queue); }
    void operator()(wl_registry* registry) const { wl_registry_destroy(registry); }
    void operator()(wl_shm* shm) const { wl_shm_destroy(shm); }
    void operator()(wl_shm_pool* pool) const { wl_shm_pool_destroy(pool); }
    void operator()(zwp_linux_buffer_params_v1* parameters) const {
        zwp_linux_buffer_params_v1_destroy(parameters);
    }
    void operator()(zwp_linux_dmabuf_v1* factory) const { zwp_linux_dmabuf_v1_destroy(factory); }
};

template <typename T>
using Owned = std::unique_ptr<T, Destroy>;

struct DestroyWrapper {
    void operator()(void* wrapper) const { wl_proxy_wrapper_destroy(wrapper); }
};

// Stands for an object in requests, and puts what they create in another queue.
template <typename T>
using Wrapper = std::unique_ptr<T, DestroyWrapper>;

// The events of our objects, apart from the application's. It must outlive those objects.
class EventQueue {
public:
    // Both throw std::bad_alloc.
    explicit EventQueue(wl_display* display);
    template <typename T>
    Wrapper<T> wrap(T* proxy) const {
        return Wrapper<T>(static_cast<T*>(create_wrapper(proxy)));
    }

    // These give false if the connection has failed.
    bool round_trip() const;
    // It also gives false at the timeout. Events that have arrived are handled even if that is 0.
    bool dispatch_until(FunctionRef<bool()> is_done, uint64_t timeout_ns) const;

private:
    void* create_wrapper(void* proxy) const;
    bool read_events(int timeout_ms) const;

    wl_display* const display_;
    const Owned<wl_event_queue> queue_;
};

} // namespace tepui::winsys::wayland
