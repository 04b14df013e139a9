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
    // libglvnd dispatches every function that we have by itself.
    imports.getDispatchAddress = [](const GLubyte*) -> void* { return nullptr; };
    imports.setDispatchIndex = [](const GLubyte*, int) {};
}

} // namespace

} // namespace tepui::glx

Bool __glx_Main(uint32_t version, const __GLXapiExports*, __GLXvendorInfo*, __GLXapiImports* imports) {
    if (GLX_VENDOR_ABI_GET_MAJOR_VERSION(version) != GLX_VENDOR_ABI_MAJOR_VERSION)
        return False;
    tepui::glx::fill_imports(*imports);
    return True;
}
