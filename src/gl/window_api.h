#pragma once

#include "gl/context_desc.h"
#include "tepui/hal.h"

// All that EGL and GLX see of the state tracker. Nothing here throws.
namespace tepui::gl {

struct FramebufferConfig {
    Format color = Format::Undefined;
    Format depth_stencil = Format::Undefined;
    uint32_t samples = 1;
    bool double_buffered = true;
};

// What the application says of a swap. It means nothing to GL, which passes it to the window.
struct Swap {
    int interval = 0;
    std::span<const int32_t> damage; // x, y, width and height of each rectangle, from the bottom left
};

// Where a window's colour buffers come from and go. Its images have their top row first.
class WindowBackend {
public:
    virtual ~WindowBackend() = default;

    // Its size now, for which it may ask the window system. Empty if the window is gone.
    virtual std::optional<hal::Extent3D> extent() = 0;
    // The image for the next frame, at the window's size now and the caller's until present(). Its format is
    // the config's. Null if the window is gone or there is no memory.
    virtual Ref<hal::Image> acquire() = 0;
    // Shows the acquired image once `ready` is reached. acquire() without present() drops the image.
    virtual void present(hal::TimelinePoint ready, const Swap& swap) = 0;
    virtual void wait_for_presents() = 0;
    // A copy of what a pixmap holds. Null for a window.
    virtual Ref<hal::Image> read() = 0;
};

// A default framebuffer. GL owns its depth, multisample and front buffers, and all of a pbuffer.
class Drawable : public RefCounted {
public:
    // A window's is its size now, which the buffers take at the next frame.
    virtual hal::Extent3D extent() = 0;
    // Submits the current context's work and shows the back buffer.
    virtual void swap_buffers(const Swap& swap) = 0;
    // Shows only a box of it, and swaps nothing.
    virtual void copy_to_front(int x, int y, int width, int height) = 0;
    // Whether the back buffer keeps its contents over a swap.
    virtual void set_preserved(bool preserved) = 0;
    // How many swaps ago the back buffer's contents were shown; 0 if they are undefined.
    virtual unsigned buffer_age() = 0;
    // Takes in what the window system has drawn in a pixmap.
    virtual void reload() = 0;
    // Shows the buffer that is drawn to in another window. False if that has another size, or is gone.
    virtual bool copy_to(WindowBackend& other) = 0;

    // Makes a pbuffer's colours the 2D texture that the thread's context has bound, until the release.
    // False if that texture is immutable.
    virtual bool bind_to_texture(bool has_alpha) = 0;
    virtual void release_texture() = 0;
};

// Both give null if there is no memory.
Ref<Drawable> create_window(hal::Device& device, const FramebufferConfig& config,
                            std::unique_ptr<WindowBackend> backend);
Ref<Drawable> create_pbuffer(hal::Device& device, const FramebufferConfig& config, uint32_t width,
                             uint32_t height);

// The version that a context of this API gets, or 0 if there is none.
unsigned highest_version(const hal::Device& device, Api api);

// Null if the version is not to be had, or there is no memory.
Context* create_context(hal::Device& device, const ContextDesc& desc);
// The context is current on no thread.
void destroy_context(Context* context);

// Flushes the thread's old context. The context may be null; so may both drawables, for no default
// framebuffer. The context holds its drawables.
void make_current(Context* context, Drawable* draw, Drawable* read);
// Of the thread's context, if it has one.
void flush();
void finish();

// A point in a context's commands, which any thread may wait for.
class Fence : public RefCounted {
public:
    Fence(hal::Device& device, hal::TimelinePoint point)
        : device_(&device), timeline_(point.timeline), value_(point.value) {}

    // Whether it was reached in time.
    bool wait(uint64_t timeout_ns) const {
        const hal::TimelinePoint point{timeline_.get(), value_};
        return device_->wait({&point, 1}, false, timeout_ns) != hal::WaitResult::Timeout;
    }
    // A new sync file, or -1 if the driver makes none.
    int export_sync_file() const { return device_->export_sync_file({timeline_.get(), value_}); }

private:
    Ref<hal::Device> device_;
    Ref<hal::Timeline> timeline_;
    uint64_t value_;
};

// Flushes the thread's context, which it must have. Null if there is no memory.
Ref<Fence> insert_fence();

// The one address of a GL function, for every context and API; null for a name that we do not know.
void* get_proc_address(const char* name);

} // namespace tepui::gl
