#include "egl/platform.h"

#include "egl/display.h"
#include "gl_winsys/attribute_list.h"
#include "util/settings.h"

#ifdef TEPUI_GBM
#include "gbm/device.h"
#endif

#include <algorithm>
#include <climits>

namespace tepui::egl {

namespace {

using winsys::WindowSystem;

struct Platform {
    EGLenum token;
    std::string_view name; // in EGL_PLATFORM
    std::string_view extensions;
    EGLAttrib screen_attribute;
    Ref<WindowSystem> (*open)(const DisplayKey& key);
};

Ref<WindowSystem> open_surfaceless(const DisplayKey&) {
    return make_ref<WindowSystem>();
}

template <winsys::Platform platform>
Ref<WindowSystem> open_module(const DisplayKey& key) {
    return winsys::open_window_system({platform, key.native, key.screen});
}

#ifdef TEPUI_GBM
Ref<WindowSystem> open_gbm(const DisplayKey& key) {
    return key.native ? gbm::window_system_of(key.native) : open_surfaceless(key);
}
#endif

constexpr Platform kPlatforms[] = {
    {EGL_PLATFORM_SURFACELESS_MESA, "surfaceless", "EGL_MESA_platform_surfaceless", EGL_NONE,
     open_surfaceless},
    {EGL_PLATFORM_DEVICE_EXT, "device", "EGL_EXT_platform_device", EGL_NONE, open_surfaceless},
#ifdef TEPUI_X11
    {EGL_PLATFORM_X11_KHR, "x11", "EGL_EXT_platform_x11 EGL_KHR_platform_x11", EGL_PLATFORM_X11_SCREEN_KHR,
     open_module<winsys::Platform::Xlib>},
    {EGL_PLATFORM_XCB_EXT, "xcb", "EGL_EXT_platform_xcb", EGL_PLATFORM_XCB_SCREEN_EXT,
     open_module<winsys::Platform::Xcb>},
#endif
#ifdef TEPUI_WAYLAND
    {EGL_PLATFORM_WAYLAND_KHR, "wayland", "EGL_EXT_platform_wayland EGL_KHR_platform_wayland", EGL_NONE,
     open_module<winsys::Platform::Wayland>},
#endif
#ifdef TEPUI_GBM
    {EGL_PLATFORM_GBM_KHR, "drm", "EGL_KHR_platform_gbm EGL_MESA_platform_gbm", EGL_NONE, open_gbm},
#endif
};

const Platform* find_platform(EGLenum token) {
    const Platform* found = std::ranges::find(kPlatforms, token, &Platform::token);
    return found == std::end(kPlatforms) ? nullptr : found;
}

// libglvnd knows only some of the names, and leaves the others to us.
EGLenum named_platform() {
    const Platform* found = std::ranges::find(kPlatforms, setting(Text::EglPlatform), &Platform::name);
    return found == std::end(kPlatforms) ? EGL_NONE : found->token;
}

bool takes_native_display(const DisplayKey& key) {
    switch (key.platform) {
    case EGL_NONE:
    case EGL_PLATFORM_SURFACELESS_MESA: return !key.native;
    case EGL_PLATFORM_DEVICE_EXT:
        return key.native == default_device() || (!key.native && named_platform() == key.platform);
    // Another backend's device is for that one's EGL, which libglvnd asks next.
    case EGL_PLATFORM_GBM_KHR: return static_cast<bool>(find_platform(key.platform)->open(key));
    default: return true;
    }
}

} // namespace

DisplayKey read_display_key(EGLenum token, void* native, const EGLAttrib* attributes) {
    DisplayKey key = {.platform = token == EGL_NONE ? named_platform() : token, .native = native};
    const Platform* platform = find_platform(key.platform);
    if (!platform && key.platform != EGL_NONE)
        fail(EGL_BAD_PARAMETER, "the platform is not supported");
    if (!takes_native_display(key))
        fail(EGL_BAD_PARAMETER, "the platform has no such display");
    for (const auto& [name, value] : gl_winsys::read_attribute_list(attributes, EGL_NONE)) {
        if (name == EGL_TRACK_REFERENCES_KHR && (value == EGL_TRUE || value == EGL_FALSE))
            key.counts_references = value;
        else if (platform && name == platform->screen_attribute && value >= 0 && value <= INT_MAX)
            key.screen = static_cast<int>(value);
        else if (name != EGL_DEVICE_EXT || key.platform == EGL_PLATFORM_DEVICE_EXT)
            fail(EGL_BAD_ATTRIBUTE, "the platform has no such attribute or value");
        else if (value && value != reinterpret_cast<EGLAttrib>(default_device()))
            fail(EGL_BAD_DEVICE_EXT, "there is no such device");
    }
    return key;
}

// The default display is X11's if a server answers, and else surfaceless.
Ref<WindowSystem> open_platform(const DisplayKey& key) {
    const Platform* platform = find_platform(key.platform == EGL_NONE ? EGL_PLATFORM_X11_KHR : key.platform);
    if (Ref<WindowSystem> system = platform ? platform->open(key) : nullptr)
        return system;
    if (key.platform != EGL_NONE)
        fail(EGL_NOT_INITIALIZED, "the display server does not answer, or lacks the screen");
    return open_surfaceless(key);
}

uintptr_t native_handle(const DisplayKey& key, void* native) {
    switch (native ? key.platform : EGL_PLATFORM_SURFACELESS_MESA) {
    case EGL_NONE:
    case EGL_PLATFORM_X11_KHR: return *static_cast<const unsigned long*>(native);
    case EGL_PLATFORM_XCB_EXT: return *static_cast<const uint32_t*>(native);
    default: return reinterpret_cast<uintptr_t>(native);
    }
}

const char* platform_extensions() {
    static const std::string* const all = [] {
        auto* names = new std::string("EGL_EXT_explicit_device EGL_KHR_display_reference");
        for (const Platform& platform : kPlatforms)
            names->append(" ").append(platform.extensions);
        return names;
    }();
    return all->c_str();
}

} // namespace tepui::egl
