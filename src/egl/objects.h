#pragma once

#include "egl/debug.h"
#include "gl/image_api.h"
#include "gl_winsys/context.h"
#include "winsys/buffer.h"

// What a display's handles point to.
namespace tepui::egl {

struct Display;

class Surface : public gl_winsys::Surface, public Labelled {
public:
    EGLint render_buffer = EGL_BACK_BUFFER;
    EGLint swap_behavior = EGL_BUFFER_DESTROYED;
    bool is_opaque = false;

    EGLint texture_format = EGL_NO_TEXTURE;
    EGLint mipmap_level = 0;
    bool mipmap_texture = false;
    bool is_bound_to_texture = false;

    // In this frame.
    bool age_was_queried = false;
    bool damage_was_set = false;
};

class Context : public gl_winsys::Context, public Labelled {
public:
    Display* display = nullptr;
    EGLint major_version = 1;
};

class Image : public RefCounted, public Labelled {
public:
    std::unique_ptr<gl::SharedImage> shared; // whose address is the handle
    std::optional<winsys::Buffer> dma_buf;
    uint32_t fourcc = 0;
};

// It may be used without the lock.
class Sync : public RefCounted, public Labelled {
public:
    Sync(EGLenum sync_type, EGLint sync_condition) : type(sync_type), condition(sync_condition) {}

    // Whether it was signalled in time.
    virtual bool wait(uint64_t timeout_ns) = 0;
    // For one that nothing else would signal once its handle is gone.
    virtual void release_waiters() {}

    const EGLenum type;
    const EGLint condition; // EGL_NONE if it has none
};

// Of EGL_LINUX_DMA_BUF_EXT.
Ref<Image> import_dma_buf(hal::Device& device, const EGLint* attributes);

} // namespace tepui::egl
