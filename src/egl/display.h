#pragma once

#include "egl/api.h"
#include "egl/platform.h"
#include "gl_winsys/context.h"

#include <map>
#include <mutex>

namespace tepui::egl {

using gl_winsys::Config;

struct Display;

class Surface : public gl_winsys::Surface {
public:
    EGLint render_buffer = EGL_BACK_BUFFER;
    EGLint swap_behavior = EGL_BUFFER_DESTROYED;
    EGLint mipmap_level = 0;
    bool mipmap_texture = false;
};

class Context : public gl_winsys::Context {
public:
    Display* display = nullptr;
    EGLint major_version = 1;
};

// What an EGLDisplay points to. It lasts as long as the process.
struct Display {
    // What eglGetPlatformDisplay was given; the default display's platform is EGL_NONE.
    struct Key {
        EGLenum platform = EGL_NONE;
        void* native = nullptr;
        int screen = -1;

        auto operator<=>(const Key&) const = default;
    } key;

    // The rest is empty unless the display is initialised.
    Ref<hal::Device> device;
    std::unique_ptr<Platform> platform;
    std::vector<Config> configs;
    std::map<EGLContext, Ref<Context>> contexts;
    std::map<EGLSurface, Ref<Surface>> surfaces;
    std::map<EGLSyncKHR, Ref<gl::Fence>> syncs;

    // Each throws the error for a bad handle.
    const Config& config(EGLConfig handle) const;
    Context& context(EGLContext handle) const;
    Surface& surface(EGLSurface handle) const;
    gl::Fence& sync(EGLSyncKHR handle) const;
};

// Holds the lock that guards every EGL object.
class Lock : std::unique_lock<std::mutex> {
public:
    Lock();
};

// The lock, and a display that was checked under it.
class LockedDisplay : Lock {
public:
    enum Need : uint8_t { kInitialized, kAnyState };

    explicit LockedDisplay(EGLDisplay handle, Need need = kInitialized);

    Display* operator->() const { return display_; }
    Display& operator*() const { return *display_; }

private:
    Display* display_;
};

// The one device that EGL lists, which every display uses.
EGLDeviceEXT default_device();

// The platforms' part of the client extensions.
const char* platform_extensions();

// Throws EGL_BAD_PARAMETER for a null pointer.
EGLint& result_at(EGLint* pointer);

} // namespace tepui::egl
