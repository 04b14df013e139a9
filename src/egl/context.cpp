#include "egl/display.h"

#include "gl_winsys/attribute_list.h"

namespace tepui::egl {

namespace {

// The attributes of EGL_KHR_create_context.
struct Request {
    bool es = false;
    EGLint major = 1;
    EGLint minor = 0;
    EGLint flags = 0;
    EGLint profile = EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT_KHR;
    gl::ContextOptions options;
};

// Whether the value is the second of the two that an attribute takes.
bool is_second(EGLint value, EGLint first, EGLint second) {
    if (value != first && value != second)
        fail(EGL_BAD_ATTRIBUTE, "the attribute has no such value");
    return value == second;
}

void read_option(Request& request, EGLint name, EGLint value) {
    gl::ContextOptions& options = request.options;
    const bool is_for_desktop =
        name == EGL_CONTEXT_OPENGL_PROFILE_MASK || name == EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE;
    switch (request.es && is_for_desktop ? EGL_NONE : name) {
    case EGL_CONTEXT_OPENGL_PROFILE_MASK: request.profile = value; break;
    case EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE:
        options.forward_compatible = is_second(value, EGL_FALSE, EGL_TRUE);
        break;
    case EGL_CONTEXT_OPENGL_DEBUG: options.debug = is_second(value, EGL_FALSE, EGL_TRUE); break;
    case EGL_CONTEXT_OPENGL_NO_ERROR_KHR: options.no_error = is_second(value, EGL_FALSE, EGL_TRUE); break;
    case EGL_CONTEXT_OPENGL_ROBUST_ACCESS:
    case EGL_CONTEXT_OPENGL_ROBUST_ACCESS_EXT:
        options.robust_access = is_second(value, EGL_FALSE, EGL_TRUE);
        break;
    case EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY:
    case EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT:
        options.lose_on_reset = is_second(value, EGL_NO_RESET_NOTIFICATION, EGL_LOSE_CONTEXT_ON_RESET);
        break;
    case EGL_CONTEXT_RELEASE_BEHAVIOR_KHR:
        options.flush_on_release =
            is_second(value, EGL_CONTEXT_RELEASE_BEHAVIOR_NONE_KHR, EGL_CONTEXT_RELEASE_BEHAVIOR_FLUSH_KHR);
        break;
    default: fail(EGL_BAD_ATTRIBUTE, "contexts of this API have no such attribute");
    }
}

Request read_request(const EGLint* attributes) {
    Request request = {.es = bound_api() == EGL_OPENGL_ES_API};
    for (const auto& [name, value] : gl_winsys::read_attribute_list(attributes, EGL_NONE)) {
        switch (name) {
        case EGL_CONTEXT_MAJOR_VERSION_KHR: request.major = value; break;
        case EGL_CONTEXT_MINOR_VERSION_KHR: request.minor = value; break;
        case EGL_CONTEXT_FLAGS_KHR: request.flags = value; break;
        default: read_option(request, name, value);
        }
    }
    constexpr EGLint kDesktopFlags =
        EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE_BIT_KHR | EGL_CONTEXT_OPENGL_ROBUST_ACCESS_BIT_KHR;
    if (request.flags & ~(EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR | (request.es ? 0 : kDesktopFlags)))
        fail(EGL_BAD_ATTRIBUTE, "contexts of this API have no such flag");
    request.options.debug |= (request.flags & EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR) != 0;
    request.options.robust_access |= (request.flags & EGL_CONTEXT_OPENGL_ROBUST_ACCESS_BIT_KHR) != 0;
    request.options.forward_compatible |=
        (request.flags & EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE_BIT_KHR) != 0;
    return request;
}

gl::Api choose_api(const Request& request, unsigned version) {
    if (request.es)
        return gl_winsys::es_api(version);
    // A request for 3.1 may get a later version only in the core profile.
    constexpr unsigned kFirstTrimmedVersion = 31;
    if (version == kFirstTrimmedVersion &&
        request.profile != EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT_KHR)
        return gl::Api::Core;
    if (version < gl_winsys::kProfilesVersion ||
        request.profile == EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT_KHR)
        return gl::Api::Compatibility;
    if (request.profile != EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT_KHR)
        fail(EGL_BAD_MATCH, "the profile mask does not name one profile");
    return gl::Api::Core;
}

gl::ContextDesc describe_context(const Request& request) {
    const std::optional<unsigned> version =
        gl_winsys::defined_version(request.es, request.major, request.minor);
    if (!version)
        fail(EGL_BAD_MATCH, "the API has no such version");
    return {.api = choose_api(request, *version), .version = *version, .options = request.options};
}

EGLint context_attribute(const Context& context, EGLint name) {
    switch (name) {
    case EGL_CONFIG_ID: return context.config ? context.config->id : 0;
    case EGL_CONTEXT_CLIENT_TYPE: return context.api <= gl::Api::Es ? EGL_OPENGL_ES_API : EGL_OPENGL_API;
    case EGL_CONTEXT_CLIENT_VERSION: return context.major_version;
    case EGL_RENDER_BUFFER:
        return !context.draw                            ? EGL_NONE
               : context.draw->config.double_buffered() ? EGL_BACK_BUFFER
                                                        : EGL_SINGLE_BUFFER;
    case EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT:
        return context.options.lose_on_reset ? EGL_LOSE_CONTEXT_ON_RESET : EGL_NO_RESET_NOTIFICATION;
    default: fail(EGL_BAD_ATTRIBUTE, "contexts have no such attribute");
    }
}

} // namespace

EGLContext api::CreateContext(EGLDisplay handle, EGLConfig config, EGLContext share,
                              const EGLint* attributes) {
    const LockedDisplay display(handle);
    const auto context = make_ref<Context>();
    if (config != EGL_NO_CONFIG_KHR)
        context->config = display->config(config);
    const Context* shared = share == EGL_NO_CONTEXT ? nullptr : &display->context(share);
    const Request request = read_request(attributes);
    gl::ContextDesc desc = describe_context(request);
    desc.share = shared ? shared->state() : nullptr;
    if (const char* conflict = gl_winsys::find_conflict(desc.options, shared))
        fail(EGL_BAD_MATCH, conflict);
    if (context->config && request.es && 10u * request.major > context->config->es_version)
        fail(EGL_BAD_CONFIG, "the config does not support this version of OpenGL ES");
    if (!context->create(*display->device, desc))
        fail(EGL_BAD_MATCH, "the version or profile is not supported");
    context->display = &*display;
    context->major_version = request.major;
    display->contexts[context.get()] = context;
    return context.get();
}

EGLBoolean api::DestroyContext(EGLDisplay handle, EGLContext context) {
    const LockedDisplay display(handle);
    display->contexts.erase(&display->context(context));
    return EGL_TRUE;
}

EGLBoolean api::QueryContext(EGLDisplay handle, EGLContext context, EGLint name, EGLint* value) {
    const LockedDisplay display(handle);
    const EGLint result = context_attribute(display->context(context), name);
    result_at(value) = result;
    return EGL_TRUE;
}

EGLBoolean api::MakeCurrent(EGLDisplay handle, EGLSurface draw, EGLSurface read, EGLContext context_handle) {
    const bool releases = !context_handle && !draw && !read;
    const LockedDisplay display(handle, releases ? LockedDisplay::kAnyState : LockedDisplay::kInitialized);
    Context* context = context_handle ? &display->context(context_handle) : nullptr;
    Surface* draw_surface = draw ? &display->surface(draw) : nullptr;
    Surface* read_surface = read ? &display->surface(read) : nullptr;
    if (!draw != !read || (draw && !context))
        fail(EGL_BAD_MATCH, "a context takes two surfaces or none");
    switch (make_current(context, draw_surface, read_surface)) {
    case gl_winsys::BindResult::InUseElsewhere:
        fail(EGL_BAD_ACCESS, "the context or a surface is current on another thread");
    case gl_winsys::BindResult::Incompatible:
        fail(EGL_BAD_MATCH, "the configs of the context and a surface are not compatible");
    default: return EGL_TRUE;
    }
}

EGLBoolean api::ReleaseThread() {
    const Lock lock;
    if (gl_winsys::current_context())
        gl_winsys::make_current(nullptr, nullptr, nullptr);
    return EGL_TRUE;
}

EGLBoolean api::WaitClient() {
    gl::finish();
    return EGL_TRUE;
}

EGLBoolean api::WaitNative(EGLint engine) {
    const Lock lock;
    const auto* context = static_cast<const Context*>(gl_winsys::current_context());
    if (context && engine != EGL_CORE_NATIVE_ENGINE)
        fail(EGL_BAD_PARAMETER, "there is no such engine");
    if (context && context->display->system)
        context->display->system->wait_native();
    gl_winsys::reload_current_pixmaps();
    return EGL_TRUE;
}

} // namespace tepui::egl
