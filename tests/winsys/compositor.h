#pragma once

#include "linux-dmabuf-server.h"

#include <array>
#include <atomic>
#include <mutex>
#include <sys/socket.h>
#include <thread>
#include <unistd.h>
#include <vector>
#include <wayland-client.h>
#include <wayland-server.h>

// A Wayland compositor on a thread of the test's own, with one client and one surface. It notes each commit,
// holds the buffer until the next, and answers a frame callback at once.
class Compositor {
public:
    struct Commit {
        int width = 0;
        uint32_t first_pixel = 0; // as 0xRRGGBB
        bool is_dma_buf = false;
        bool is_paced = false;
        std::array<int, 4> damage{};
    };

    Compositor() {
        self_ = this;
        int ends[2];
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
        wl_display_init_shm(server_);
        wl_global_create(server_, &wl_compositor_interface, 4, nullptr, bind_compositor);
        wl_global_create(server_, &zwp_linux_dmabuf_v1_interface, 3, nullptr, bind_linux_dmabuf);
        wl_client_create(server_, ends[0]);
        thread_ = std::thread([this] {
            for (; !stops_; wl_display_flush_clients(server_))
                wl_event_loop_dispatch(wl_display_get_event_loop(server_), 10);
        });
        display = wl_display_connect_to_fd(ends[1]);
        // Globals are numbered from 1, in the order of their creation.
        wl_registry* registry = wl_display_get_registry(display);
        auto* compositor =
            static_cast<wl_compositor*>(wl_registry_bind(registry, 2, &wl_compositor_interface, 4));
        surface = wl_compositor_create_surface(compositor);
        wl_compositor_destroy(compositor);
        wl_registry_destroy(registry);
    }

    ~Compositor() {
        wl_surface_destroy(surface);
        wl_display_disconnect(display);
        stops_ = true;
        thread_.join();
        wl_display_destroy_clients(server_);
        wl_display_destroy(server_);
    }

    Commit last_commit() {
        wl_display_roundtrip(display);
        const std::lock_guard lock(mutex_);
        return last_;
    }

    wl_display* display = nullptr;
    wl_surface* surface = nullptr;

private:
    static void destroy(wl_client*, wl_resource* resource) { wl_resource_destroy(resource); }

    static wl_resource* create(wl_client* client, const wl_interface& kind, int version, uint32_t id,
                               const void* requests) {
        wl_resource* resource = wl_resource_create(client, &kind, version, id);
        wl_resource_set_implementation(resource, requests, nullptr, nullptr);
        return resource;
    }

    static void commit(wl_client* client, wl_resource*) {
        const std::lock_guard lock(self_->mutex_);
        Commit& commit = self_->last_ = std::exchange(self_->pending_, {});
        wl_shm_buffer* pages = wl_shm_buffer_get(wl_client_get_object(client, self_->attached_));
        commit.is_dma_buf = !pages;
        if (pages) {
            commit.width = wl_shm_buffer_get_width(pages);
            commit.first_pixel = *static_cast<uint32_t*>(wl_shm_buffer_get_data(pages));
        } else {
            const int dma_buf = reinterpret_cast<intptr_t>(
                wl_resource_get_user_data(wl_client_get_object(client, self_->attached_)));
            commit.width =
                pread(dma_buf, &commit.first_pixel, sizeof(uint32_t), 0) > 0 ? self_->dma_buf_width_ : 0;
        }
        commit.first_pixel &= 0xffffff;
        wl_resource* previous = wl_client_get_object(client, std::exchange(self_->held_, self_->attached_));
        if (previous && std::string(wl_resource_get_class(previous)) == wl_buffer_interface.name)
            wl_buffer_send_release(previous);
    }

    static void bind_compositor(wl_client* client, void*, uint32_t version, uint32_t id) {
        static constexpr struct wl_surface_interface kSurface = {
            .destroy = destroy,
            .attach = [](wl_client*, wl_resource*, wl_resource* buffer, int,
                         int) { self_->attached_ = wl_resource_get_id(buffer); },
            .damage = [](wl_client*, wl_resource*, int, int, int, int) {},
            .frame =
                [](wl_client* owner, wl_resource*, uint32_t name) {
                    self_->pending_.is_paced = true;
                    wl_resource* callback = create(owner, wl_callback_interface, 1, name, nullptr);
                    wl_callback_send_done(callback, 0);
                    wl_resource_destroy(callback);
                },
            .commit = commit,
            .damage_buffer =
                [](wl_client*, wl_resource*, int x, int y, int width, int height) {
                    self_->pending_.damage = {x, y, width, height};
                },
        };
        static constexpr struct wl_compositor_interface kCompositor = {
            .create_surface = [](wl_client* owner, wl_resource*, uint32_t name) {
                create(owner, wl_surface_interface, 4, name, &kSurface);
            }};
        create(client, wl_compositor_interface, version, id, &kCompositor);
    }

    static void bind_linux_dmabuf(wl_client* client, void*, uint32_t version, uint32_t id) {
        static constexpr struct wl_buffer_interface kBuffer = {destroy};
        static constexpr struct zwp_linux_buffer_params_v1_interface kParameters = {
            .destroy = destroy,
            .add =
                [](wl_client*, wl_resource* parameters, int fd, uint32_t, uint32_t, uint32_t, uint32_t,
                   uint32_t) {
                    wl_resource_set_user_data(parameters, reinterpret_cast<void*>(intptr_t{fd}));
                },
            .create =
                [](wl_client* owner, wl_resource* parameters, int width, int, uint32_t, uint32_t) {
                    wl_resource* buffer = create(owner, wl_buffer_interface, 1, 0, &kBuffer);
                    wl_resource_set_user_data(buffer, wl_resource_get_user_data(parameters));
                    self_->dma_buf_width_ = width;
                    zwp_linux_buffer_params_v1_send_created(parameters, buffer);
                },
        };
        static constexpr struct zwp_linux_dmabuf_v1_interface kFactory = {
            .destroy = destroy, .create_params = [](wl_client* owner, wl_resource*, uint32_t name) {
                create(owner, zwp_linux_buffer_params_v1_interface, 3, name, &kParameters);
            }};
        constexpr uint32_t kXrgb8888 = 0x34325258;
        zwp_linux_dmabuf_v1_send_modifier(
            create(client, zwp_linux_dmabuf_v1_interface, version, id, &kFactory), kXrgb8888, 0, 0);
    }

    static inline Compositor* self_;
    wl_display* const server_ = wl_display_create();
    std::thread thread_;
    std::atomic<bool> stops_ = false;
    std::mutex mutex_;
    Commit pending_;
    Commit last_;
    uint32_t attached_ = 0;
    uint32_t held_ = 0;
    int dma_buf_width_ = 0;
};
