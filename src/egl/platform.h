#pragma once

#include "egl/api.h"
#include "winsys/window_system.h"

#include <compare>

namespace tepui::egl {

// What eglGetPlatformDisplay was given.
struct DisplayKey {
    EGLenum platform = EGL_NONE; // for the default display
    void* native = nullptr;
    int screen = -1;
    bool counts_references = false;

    auto operator<=>(const DisplayKey&) const = default;
};

// Throws unless the platform takes this display and these attributes.
DisplayKey read_display_key(EGLenum platform, void* native, const EGLAttrib* attributes);

// Throws if it does not answer.
Ref<winsys::WindowSystem> open_platform(const DisplayKey& key);

// The window or pixmap that eglCreatePlatform*Surface was given, as the older functions name it.
uintptr_t native_handle(const DisplayKey& key, void* native);

// The platforms' part of the client extensions.
const char* platform_extensions();

} // namespace tepui::egl
