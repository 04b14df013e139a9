// What libglvnd loads.

#include "glx/server.h"

#include <X11/Xproto.h>
// It needs the types of Xproto.h.
#include <GL/glxproto.h>
#include <glvnd/libglxabi.h>

namespace tepui::glx {

namespace {

// The display that an entry point's errors go to: its first argument, or else that of the thread's context.
template <typename... Args>
Display* display_of(Display* display, Args...) {
    return display;
}

Display* display_of(...) {
    return api::GetCurrentDisplay();
}

// Lets no exception out. The error handler runs once the lock is free, and the call then returns zero.
template <auto Function, uint8_t Opcode, typename Result, typename... Args>
Result guarded(Args... args) noexcept {
    Error error = {BadAlloc, false, "there is no memory"};
    try {
        return Function(args...);
    } catch (const Error& thrown) {
        error = thrown;
    } catch (...) {
    }
    raise_error(display_of(args...), error, Opcode);
    return Result();
}

template <auto Function, uint8_t Opcode, typename Result, typename... Args>
void* guarded_address(Result (*)(Args...)) {
    return reinterpret_cast<void*>(guarded<Function, Opcode, Result, Args...>);
}

// The functions that libglvnd leaves to the vendors to dispatch.
#define DISPATCHED_FUNCTIONS                                                                                 \
    DISPATCHED(BindTexImageEXT)                                                                              \
    DISPATCHED(CopySubBufferMESA)                                                                            \
    DISPATCHED(GetSwapIntervalMESA)                                                                          \
    DISPATCHED(QueryCurrentRendererIntegerMESA)                                                              \
    DISPATCHED(QueryCurrentRendererStringMESA)                                                               \
    DISPATCHED(QueryRendererIntegerMESA)                                                                     \
    DISPATCHED(QueryRendererStringMESA)                                                                      \
    DISPATCHED(ReleaseTexImageEXT)                                                                           \
    DISPATCHED(SwapIntervalEXT)                                                                              \
    DISPATCHED(SwapIntervalMESA)                                                                             \
    DISPATCHED(SwapIntervalSGI)

const __GLXapiExports* loader;

template <auto Function>
int dispatch_index = -1;

// The vendor of a call's drawable, or of its screen, or else of the thread's context.
template <typename... Args>
__GLXvendorInfo* vendor_of(Display* display, GLXDrawable drawable, Args...) {
    return loader->vendorFromDrawable(display, drawable);
}

template <typename... Args>
__GLXvendorInfo* vendor_of(Display* display, int screen, Args...) {
    return loader->getDynDispatch(display, screen);
}

__GLXvendorInfo* vendor_of(...) {
    return loader->getCurrentDynDispatch();
}

template <auto Function, typename Result, typename... Args>
Result dispatch(Args... args) {
    __GLXvendorInfo* vendor = vendor_of(args...);
    const auto found = vendor ? loader->fetchDispatchEntry(vendor, dispatch_index<Function>) : nullptr;
    return found ? reinterpret_cast<decltype(Function)>(found)(args...) : Result();
}

struct Dispatcher {
    void* address = nullptr;
    int* index = nullptr;
};

template <auto Function, typename Result, typename... Args>
Dispatcher dispatcher_of(Result (*)(Args...)) {
    return {reinterpret_cast<void*>(dispatch<Function, Result, Args...>), &dispatch_index<Function>};
}

Dispatcher find_dispatcher(const GLubyte* bytes) {
    const std::string_view name = reinterpret_cast<const char*>(bytes);
#define DISPATCHED(function)                                                                                 \
    if (name == "glX" #function)                                                                             \
        return dispatcher_of<api::function>(api::function);
    DISPATCHED_FUNCTIONS
#undef DISPATCHED
    return {};
}

void* get_proc_address(std::string_view name) {
// `request` names the protocol request that errors are blamed on.
#define ALIAS(entry, function, request)                                                                      \
    { "glX" #entry, guarded_address<api::function, X_GLX##request>(api::function) }
#define ENTRY(function) ALIAS(function, function, function)
#define QUERY(function, request) ALIAS(function, function, request)
    const std::pair<std::string_view, void*> entries[] = {
        QUERY(ChooseFBConfig, GetFBConfigs),
        QUERY(ChooseVisual, GetVisualConfigs),
        ENTRY(CopyContext),
        ENTRY(CreateContext),
        ENTRY(CreateContextAttribsARB),
        ENTRY(CreateGLXPixmap),
        ENTRY(CreateNewContext),
        ENTRY(CreatePbuffer),
        ENTRY(CreatePixmap),
        ENTRY(CreateWindow),
        ENTRY(DestroyContext),
        ALIAS(DestroyGLXPixmap, DestroyPixmap, DestroyGLXPixmap),
        ENTRY(DestroyPbuffer),
        ENTRY(DestroyPixmap),
        ENTRY(DestroyWindow),
        QUERY(GetClientString, QueryServerString),
        QUERY(GetConfig, GetVisualConfigs),
        QUERY(GetCurrentDisplay, QueryContext),
        QUERY(GetCurrentDrawable, QueryContext),
        QUERY(GetFBConfigAttrib, GetFBConfigs),
        ENTRY(GetFBConfigs),
        QUERY(GetSelectedEvent, GetDrawableAttributes),
        QUERY(GetVisualFromFBConfig, GetFBConfigs),
        ENTRY(IsDirect),
        ENTRY(MakeContextCurrent),
        ENTRY(MakeCurrent),
        ENTRY(QueryContext),
        QUERY(QueryDrawable, GetDrawableAttributes),
        ENTRY(QueryExtensionsString),
        ENTRY(QueryServerString),
        ENTRY(QueryVersion),
        QUERY(SelectEvent, ChangeDrawableAttributes),
        ENTRY(SwapBuffers),
        ENTRY(UseXFont),
        ENTRY(WaitGL),
        ENTRY(WaitX),
#define DISPATCHED(function) QUERY(function, VendorPrivate),
        DISPATCHED_FUNCTIONS
#undef DISPATCHED
    };
#undef QUERY
#undef ENTRY
#undef ALIAS
    for (const auto& [entry, address] : entries) {
        if (entry == name)
            return address;
    }
    return nullptr;
}

Bool is_screen_supported(Display*, int) noexcept {
    try {
        return device() != nullptr;
    } catch (...) {
        return False;
    }
}

void fill_imports(__GLXapiImports& imports) {
    imports.isScreenSupported = is_screen_supported;
    imports.getProcAddress = [](const GLubyte* bytes) {
        const char* name = reinterpret_cast<const char*>(bytes);
        return std::string_view(name).starts_with("glX") ? get_proc_address(name)
                                                         : gl::get_proc_address(name);
    };
    imports.getDispatchAddress = [](const GLubyte* name) { return find_dispatcher(name).address; };
    imports.setDispatchIndex = [](const GLubyte* name, int index) {
        if (int* stored = find_dispatcher(name).index)
            *stored = index;
    };
}

} // namespace

} // namespace tepui::glx

Bool __glx_Main(uint32_t version, const __GLXapiExports* exports, __GLXvendorInfo*,
                __GLXapiImports* imports) {
    if (GLX_VENDOR_ABI_GET_MAJOR_VERSION(version) != GLX_VENDOR_ABI_MAJOR_VERSION)
        return False;
    tepui::glx::loader = exports;
    tepui::glx::fill_imports(*imports);
    return True;
}
