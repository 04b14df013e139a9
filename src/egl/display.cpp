#include "egl/display.h"

#include "device/device.h"
#include "gl_winsys/attribute_list.h"

#include <climits>

namespace tepui::egl {

namespace {

#ifdef TEPUI_X11
constexpr bool kHasX11 = true;
#else
constexpr bool kHasX11 = false;
#endif

constexpr EGLint kMajorVersion = 1;
constexpr EGLint kMinorVersion = 4;
constexpr char kVersion[] = "1.4 Tepui " TEPUI_VERSION;
constexpr char kClientExtensions[] =
    "EGL_EXT_client_extensions EGL_EXT_device_base EGL_EXT_device_enumeration EGL_EXT_device_query "
    "EGL_EXT_platform_base EGL_KHR_client_get_all_proc_addresses";
constexpr char kDisplayExtensions[] =
    "EGL_EXT_create_context_robustness EGL_KHR_context_flush_control EGL_KHR_create_context "
    "EGL_KHR_create_context_no_error EGL_KHR_fence_sync EGL_KHR_get_all_proc_addresses EGL_KHR_gl_colorspace "
    "EGL_KHR_no_config_context EGL_KHR_surfaceless_context EGL_KHR_wait_sync EGL_MESA_configless_context "
    "EGL_MESA_query_driver";

std::mutex mutex;

std::map<Display::Key, Display>& displays() {
    static auto* const all = new std::map<Display::Key, Display>;
    return *all;
}

Display& find_display(EGLDisplay handle) {
    for (auto& [key, display] : displays()) {
        if (&display == handle)
            return display;
    }
    fail(EGL_BAD_DISPLAY, "there is no such display");
}

// The default display is X11's if a server answers, and else surfaceless.
std::unique_ptr<Platform> open_platform(const Display::Key& key) {
    if constexpr (kHasX11) {
        if (key.platform == EGL_NONE || key.platform == EGL_PLATFORM_X11_EXT) {
            if (auto platform = open_x11_platform(key.native, key.screen))
                return platform;
        }
    }
    if (key.platform == EGL_PLATFORM_X11_EXT)
        fail(EGL_NOT_INITIALIZED, "the X server does not answer, or lacks the screen");
    return std::make_unique<Platform>();
}

void initialize(Display& display) {
    Ref<hal::Device> device = device::open_default();
    if (!device)
        fail(EGL_NOT_INITIALIZED, "there is no usable device");
    display.platform = open_platform(display.key);
    const uint32_t visual = display.platform->visual();
    // Applications keep config handles over eglTerminate, so they stay where they are.
    if (display.configs.empty())
        display.configs = list_configs(*device, gl_winsys::Offer::Egl, {&visual, visual ? 1u : 0u});
    display.device = std::move(device);
}

template <typename T>
T& find_object(const std::map<void*, Ref<T>>& objects, void* handle, EGLint error, const char* cause) {
    const auto found = objects.find(handle);
    if (found == objects.end())
        fail(error, cause);
    return *found->second;
}

} // namespace

const Config& Display::config(EGLConfig handle) const {
    const Config* found = find_config(configs, handle);
    if (!found)
        fail(EGL_BAD_CONFIG, "the display has no such config");
    return *found;
}

Context& Display::context(EGLContext handle) const {
    return find_object(contexts, handle, EGL_BAD_CONTEXT, "the display has no such context");
}

Surface& Display::surface(EGLSurface handle) const {
    return find_object(surfaces, handle, EGL_BAD_SURFACE, "the display has no such surface");
}

gl::Fence& Display::sync(EGLSyncKHR handle) const {
    return find_object(syncs, handle, EGL_BAD_PARAMETER, "the display has no such sync object");
}

Lock::Lock() : unique_lock(egl::mutex) {}

LockedDisplay::LockedDisplay(EGLDisplay handle, Need need) : display_(&find_display(handle)) {
    if (need == kInitialized && !display_->device)
        fail(EGL_NOT_INITIALIZED, "the display is not initialised");
}

const char* platform_extensions() {
    return kHasX11 ? "EGL_EXT_platform_device EGL_EXT_platform_x11 EGL_MESA_platform_surfaceless"
                   : "EGL_EXT_platform_device EGL_MESA_platform_surfaceless";
}

EGLint& result_at(EGLint* pointer) {
    if (!pointer)
        fail(EGL_BAD_PARAMETER, "the pointer for the result is null");
    return *pointer;
}

EGLDisplay api::GetPlatformDisplay(EGLenum platform, void* native_display, const EGLAttrib* attributes) {
    const bool is_x11 = kHasX11 && platform == EGL_PLATFORM_X11_EXT;
    const bool is_device = platform == EGL_PLATFORM_DEVICE_EXT;
    if (!is_x11 && !is_device && platform != EGL_NONE && platform != EGL_PLATFORM_SURFACELESS_MESA)
        fail(EGL_BAD_PARAMETER, "the platform is not supported");
    if (is_device && native_display != default_device())
        fail(EGL_BAD_PARAMETER, "there is no such device");
    if (!is_x11 && !is_device && native_display)
        fail(EGL_BAD_PARAMETER, "the platform has only the default display");
    Display::Key key = {.platform = platform, .native = native_display};
    for (const auto& [name, value] : gl_winsys::read_attribute_list(attributes, EGL_NONE)) {
        if (!is_x11 || name != EGL_PLATFORM_X11_SCREEN_EXT || value < 0 || value > INT_MAX)
            fail(EGL_BAD_ATTRIBUTE, "the platform has no such attribute or value");
        key.screen = value;
    }
    const Lock lock;
    Display& display = displays()[key];
    display.key = key;
    return &display;
}

EGLBoolean api::Initialize(EGLDisplay handle, EGLint* major, EGLint* minor) {
    const LockedDisplay display(handle, LockedDisplay::kAnyState);
    if (!display->device)
        initialize(*display);
    if (major)
        *major = kMajorVersion;
    if (minor)
        *minor = kMinorVersion;
    return EGL_TRUE;
}

// What is current lives on, held by its thread.
EGLBoolean api::Terminate(EGLDisplay handle) {
    const LockedDisplay display(handle, LockedDisplay::kAnyState);
    display->contexts.clear();
    display->surfaces.clear();
    display->syncs.clear();
    display->platform.reset();
    display->device = nullptr;
    return EGL_TRUE;
}

const char* api::QueryString(EGLDisplay handle, EGLint name) {
    if (handle == EGL_NO_DISPLAY && name == EGL_EXTENSIONS)
        return kClientExtensions;
    const LockedDisplay display(handle);
    switch (name) {
    case EGL_CLIENT_APIS: return "OpenGL OpenGL_ES";
    case EGL_EXTENSIONS: return kDisplayExtensions;
    case EGL_VENDOR: return "Tepui";
    case EGL_VERSION: return kVersion;
    default: fail(EGL_BAD_PARAMETER, "there is no such string");
    }
}

} // namespace tepui::egl
