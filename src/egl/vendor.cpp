// What libglvnd loads.

#include "egl/display.h"
#include "util/log.h"
#include "util/options.h"

#include <glvnd/libeglabi.h>

namespace tepui::egl {

namespace {

const __EGLapiExports* loader;
thread_local EGLint last_error = EGL_SUCCESS;

EGLint get_error() {
    return std::exchange(last_error, EGL_SUCCESS);
}

// Sets the thread's error, and lets no exception out. A call that fails returns zero.
template <auto Function, typename... Args>
auto guarded(Args... args) noexcept -> decltype(Function(args...)) {
    try {
        last_error = EGL_SUCCESS;
        return Function(args...);
    } catch (const Error& error) {
        last_error = error.code;
        if (debug(Debug::Errors))
            log_message("EGL error %#x: %s", error.code, error.cause);
    } catch (...) {
        last_error = EGL_BAD_ALLOC;
    }
    return {};
}

template <auto Function, typename Result, typename... Args>
void* guarded_address(Result (*)(Args...)) {
    return reinterpret_cast<void*>(guarded<Function, Args...>);
}

// The functions that libglvnd leaves to the vendors to dispatch, by their first argument.
#define DISPATCHED_FUNCTIONS                                                                                 \
    DISPATCHED(ClientWaitSyncKHR, Display)                                                                   \
    DISPATCHED(CreateSyncKHR, Display)                                                                       \
    DISPATCHED(DestroySyncKHR, Display)                                                                      \
    DISPATCHED(GetDisplayDriverConfig, Display)                                                              \
    DISPATCHED(GetDisplayDriverName, Display)                                                                \
    DISPATCHED(GetSyncAttribKHR, Display)                                                                    \
    DISPATCHED(QueryDeviceAttribEXT, Device)                                                                 \
    DISPATCHED(QueryDeviceStringEXT, Device)                                                                 \
    DISPATCHED(WaitSyncKHR, Display)

enum class Owner : uint8_t { Display, Device };

template <auto Function>
int dispatch_index = -1;

// Calls the function of whichever vendor has the display or the device.
template <auto Function, Owner owner, typename... Args>
auto dispatch(void* handle, Args... args) -> decltype(Function(handle, args...)) {
    loader->threadInit();
    __EGLvendorInfo* vendor =
        owner == Owner::Display ? loader->getVendorFromDisplay(handle) : loader->getVendorFromDevice(handle);
    const auto function = vendor ? loader->fetchDispatchEntry(vendor, dispatch_index<Function>) : nullptr;
    if (!function) {
        loader->setEGLError(owner == Owner::Display ? EGL_BAD_DISPLAY : EGL_BAD_DEVICE_EXT);
        return {};
    }
    loader->setLastVendor(vendor);
    return reinterpret_cast<decltype(Function)>(function)(handle, args...);
}

struct Dispatcher {
    void* address = nullptr;
    int* index = nullptr;
};

template <auto Function, Owner owner, typename Result, typename... Args>
Dispatcher dispatcher_of(Result (*)(void*, Args...)) {
    return {reinterpret_cast<void*>(dispatch<Function, owner, Args...>), &dispatch_index<Function>};
}

Dispatcher find_dispatcher(std::string_view name) {
#define DISPATCHED(function, owner)                                                                          \
    if (name == "egl" #function)                                                                             \
        return dispatcher_of<api::function, Owner::owner>(api::function);
    DISPATCHED_FUNCTIONS
#undef DISPATCHED
    return {};
}

void* get_proc_address(const char* name) {
#define ALIAS(entry, function)                                                                               \
    { "egl" #entry, guarded_address<api::function>(api::function) }
#define ENTRY(function) ALIAS(function, function)
    const std::pair<std::string_view, void*> entries[] = {ENTRY(BindTexImage),
                                                          ENTRY(ChooseConfig),
                                                          ENTRY(CopyBuffers),
                                                          ENTRY(CreateContext),
                                                          ENTRY(CreatePbufferFromClientBuffer),
                                                          ENTRY(CreatePbufferSurface),
                                                          ENTRY(CreatePixmapSurface),
                                                          ENTRY(CreatePlatformPixmapSurfaceEXT),
                                                          ENTRY(CreatePlatformWindowSurfaceEXT),
                                                          ENTRY(CreateWindowSurface),
                                                          ENTRY(DestroyContext),
                                                          ENTRY(DestroySurface),
                                                          ENTRY(GetConfigAttrib),
                                                          ENTRY(GetConfigs),
                                                          {"eglGetError", reinterpret_cast<void*>(get_error)},
                                                          ENTRY(Initialize),
                                                          ENTRY(MakeCurrent),
                                                          ENTRY(QueryContext),
                                                          ENTRY(QueryDevicesEXT),
                                                          ENTRY(QueryDisplayAttribEXT),
                                                          ENTRY(QueryString),
                                                          ENTRY(QuerySurface),
                                                          ALIAS(ReleaseTexImage, BindTexImage),
                                                          ENTRY(ReleaseThread),
                                                          ENTRY(SurfaceAttrib),
                                                          ENTRY(SwapBuffers),
                                                          ENTRY(SwapInterval),
                                                          ENTRY(Terminate),
                                                          ENTRY(WaitClient),
                                                          ALIAS(WaitGL, WaitClient),
                                                          ENTRY(WaitNative),
#define DISPATCHED(function, owner) ENTRY(function),
                                                          DISPATCHED_FUNCTIONS
#undef DISPATCHED
    };
#undef ENTRY
#undef ALIAS
    for (const auto& [entry, address] : entries) {
        if (entry == name)
            return address;
    }
    return nullptr;
}

void fill_imports(__EGLapiImports& imports) {
    imports.getPlatformDisplay = guarded<api::GetPlatformDisplay, EGLenum, void*, const EGLAttrib*>;
    imports.getSupportsAPI = [](EGLenum api) -> EGLBoolean {
        return api == EGL_OPENGL_API || api == EGL_OPENGL_ES_API;
    };
    imports.getVendorString = [](int name) {
        return name == __EGL_VENDOR_STRING_PLATFORM_EXTENSIONS ? platform_extensions() : nullptr;
    };
    imports.getProcAddress = [](const char* name) {
        return name[0] == 'e' ? get_proc_address(name) : gl::get_proc_address(name);
    };
    imports.getDispatchAddress = [](const char* name) { return find_dispatcher(name).address; };
    imports.setDispatchIndex = [](const char* name, int index) {
        if (int* stored = find_dispatcher(name).index)
            *stored = index;
    };
}

} // namespace

EGLenum bound_api() {
    return loader->getCurrentApi();
}

} // namespace tepui::egl

EGLBoolean __egl_Main(uint32_t version, const __EGLapiExports* exports, __EGLvendorInfo*,
                      __EGLapiImports* imports) {
    if (EGL_VENDOR_ABI_GET_MAJOR_VERSION(version) != EGL_VENDOR_ABI_MAJOR_VERSION)
        return EGL_FALSE;
    tepui::egl::loader = exports;
    tepui::egl::fill_imports(*imports);
    return EGL_TRUE;
}
