// What libglvnd loads.

#include "egl/display.h"

#include <algorithm>
#include <glvnd/libeglabi.h>
#include <tuple>

namespace tepui::egl {

namespace {

const __EGLapiExports* loader;
thread_local EGLint last_error = EGL_SUCCESS;

EGLint get_error() {
    return std::exchange(last_error, EGL_SUCCESS);
}

// libglvnd leaves the functions of extensions to the vendors to dispatch, by their first argument.
enum class Owner : uint8_t { Loader, Display, Device };

enum class Id : uint8_t {
#define FUNCTION(name, function, owner) name,
#include "egl/functions.def"
#undef FUNCTION
    GetPlatformDisplay,
};

constexpr const char* kNames[] = {
#define FUNCTION(name, function, owner) "egl" #name,
#include "egl/functions.def"
#undef FUNCTION
    "eglGetPlatformDisplay",
};

// libglvnd's number for each function that we dispatch.
int dispatch_indices[std::size(kNames)];

template <Id id, typename Result>
Result failure(EGLint error) {
    if constexpr (id == Id::LabelObjectKHR)
        return error;
    else if constexpr (id == Id::DupNativeFenceFDANDROID)
        return EGL_NO_NATIVE_FENCE_FD_ANDROID;
    else
        return {};
}

template <Id id, auto function>
struct Entry;

template <Id id, typename Result, typename... Args, Result (*function)(Args...)>
struct Entry<id, function> {
    // Sets the thread's error, and lets no exception out.
    static Result call(Args... args) noexcept {
        Error error = {EGL_BAD_ALLOC, "there is no memory"};
        try {
            last_error = EGL_SUCCESS;
            note_subject(nullptr);
            return function(args...);
        } catch (const Error& thrown) {
            error = thrown;
        } catch (...) {
        }
        report(kNames[static_cast<size_t>(id)], error);
        last_error = error.code;
        return failure<id, Result>(error.code);
    }

    // Calls the function of whichever vendor has the display or the device.
    template <Owner owner>
    static Result dispatch(Args... args) {
        void* handle = std::get<0>(std::tuple(args...));
        loader->threadInit();
        __EGLvendorInfo* vendor = owner == Owner::Display ? loader->getVendorFromDisplay(handle)
                                                          : loader->getVendorFromDevice(handle);
        const int index = dispatch_indices[static_cast<size_t>(id)];
        if (const auto found = vendor ? loader->fetchDispatchEntry(vendor, index) : nullptr) {
            loader->setLastVendor(vendor);
            return reinterpret_cast<decltype(function)>(found)(args...);
        }
        const EGLint error = owner == Owner::Display ? EGL_BAD_DISPLAY : EGL_BAD_DEVICE_EXT;
        loader->setEGLError(error);
        return failure<id, Result>(error);
    }

    template <Owner owner>
    static void* address(bool of_dispatcher) {
        if constexpr (owner != Owner::Loader) {
            if (of_dispatcher)
                return reinterpret_cast<void*>(dispatch<owner>);
        }
        return of_dispatcher ? nullptr : reinterpret_cast<void*>(call);
    }
};

constexpr void* (*kAddresses[])(bool of_dispatcher) = {
#define FUNCTION(name, function, owner) Entry<Id::name, api::function>::address<Owner::owner>,
#include "egl/functions.def"
#undef FUNCTION
};

size_t index_of(std::string_view name) {
    return std::find(std::begin(kNames), std::end(kNames), name) - std::begin(kNames);
}

void* find_function(std::string_view name, bool wants_dispatcher) {
    const size_t index = index_of(name);
    return index < std::size(kAddresses) ? kAddresses[index](wants_dispatcher) : nullptr;
}

void* get_proc_address(const char* name) {
    if (name == std::string_view("eglGetError"))
        return reinterpret_cast<void*>(get_error);
    return name[0] == 'e' ? find_function(name, false) : gl::get_proc_address(name);
}

void fill_imports(__EGLapiImports& imports) {
    imports.getPlatformDisplay = Entry<Id::GetPlatformDisplay, api::GetPlatformDisplay>::call;
    imports.getSupportsAPI = [](EGLenum api) -> EGLBoolean {
        return api == EGL_OPENGL_API || api == EGL_OPENGL_ES_API;
    };
    imports.getVendorString = [](int name) {
        return name == __EGL_VENDOR_STRING_PLATFORM_EXTENSIONS ? platform_extensions() : nullptr;
    };
    imports.getProcAddress = get_proc_address;
    imports.getDispatchAddress = [](const char* name) { return find_function(name, true); };
    imports.setDispatchIndex = [](const char* name, int index) {
        if (index_of(name) < std::size(kNames))
            dispatch_indices[index_of(name)] = index;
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
