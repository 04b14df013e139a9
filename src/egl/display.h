#pragma once

#include "egl/objects.h"
#include "egl/platform.h"
#include "util/fork.h"

#include <map>
#include <mutex>

namespace tepui::egl {

using gl_winsys::Config;

// What an EGLDisplay points to. It lasts as long as the process.
struct Display : Labelled {
    DisplayKey key;
    unsigned initializations = 0;
    // Applications keep these over eglTerminate, so they stay where they are.
    std::vector<Config> configs;
    std::string extensions;
    bool has_sync_files = false;

    // The rest is empty unless the display is initialised.
    Ref<hal::Device> device;
    Ref<winsys::WindowSystem> system;
    std::map<EGLContext, Ref<Context>> contexts;
    std::map<EGLSurface, Ref<Surface>> surfaces;
    std::map<EGLImage, Ref<Image>> images;
    std::map<EGLSync, Ref<Sync>> syncs;

    // Each throws the error for a bad handle.
    const Config& config(EGLConfig handle) const;
    Context& context(EGLContext handle) const;
    Surface& surface(EGLSurface handle) const;
    Image& image(EGLImage handle) const;
    Sync& sync(EGLSync handle) const;
};

// Holds the lock that guards every EGL object.
class Lock : std::unique_lock<ProcessMutex> {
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

// Throws the error unless the thread's context draws to it. That holds it, so it may be used without the
// lock.
Surface& current_draw_surface(EGLDisplay display, EGLSurface surface, EGLint error = EGL_BAD_SURFACE);

// Throws EGL_BAD_PARAMETER for a null pointer.
template <typename T>
T& result_at(T* pointer) {
    if (!pointer)
        fail(EGL_BAD_PARAMETER, "the pointer for the result is null");
    return *pointer;
}

// Throws the error unless the value is one of these.
void check_value(EGLint value, std::initializer_list<EGLint> allowed, EGLint error = EGL_BAD_ATTRIBUTE);

// A list of EGL 1.5, as the older functions take it. No attribute of ours needs more bits.
std::vector<EGLint> narrow(const EGLAttrib* attributes);

} // namespace tepui::egl
