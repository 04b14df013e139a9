#pragma once

#include "gbm/buffer.h"

namespace tepui::gbm {

// The buffers that EGL draws to, and that the application takes in turn to put on the screen. An EGL surface
// may outlive the gbm_surface, and then draws to nothing.
class Surface : public gbm_surface, public RefCounted {
public:
    // Null, with errno set, if there is no memory.
    static Ref<Surface> create(Device& device, const Layout& layout, uint32_t usage);
    // At gbm_surface_destroy.
    void drop_buffers();

    // For the application. There is a front buffer to lock only once after each swap.
    Buffer* lock_front();
    void unlock(const gbm_bo* buffer);
    bool has_free_buffers();

    // For EGL. There are no images if the device cannot draw to the buffers in this format.
    std::vector<Ref<hal::Image>> import_images(hal::Device& driver, Format color);
    std::optional<uint32_t> acquire();
    void present(uint32_t index);
    bool is_destroyed();

private:
    // A buffer that is being drawn to is still free, since a swapchain holds only one at a time.
    enum class State : uint8_t { Free, Front, Locked };

    struct Slot {
        std::unique_ptr<Buffer> buffer;
        State state = State::Free;
    };

    Surface() : gbm_surface{} {}

    std::mutex mutex_;
    std::vector<Slot> slots_;
};

// It opens a gbm_surface as a window.
Ref<winsys::WindowSystem> create_window_system();

} // namespace tepui::gbm
