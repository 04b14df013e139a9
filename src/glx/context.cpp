#include "gl_winsys/attribute_list.h"

#include "glx/server.h"

namespace tepui::glx {

namespace {

// The attributes of GLX_ARB_create_context and its profiles.
struct Request {
    int major = 1;
    int minor = 0;
    int flags = 0;
    int profile = GLX_CONTEXT_CORE_PROFILE_BIT_ARB;
    int render_type = GLX_RGBA_TYPE;
    int screen = 0; // of a context without a config
    gl::ContextOptions options;
};

// Whether the value is the second of the two that an attribute takes.
bool is_second(int value, int first, int second) {
    if (value != first && value != second)
        fail(BadValue, "the attribute has no such value");
    return value == second;
}

Request read_request(const int* attributes) {
    Request request;
    gl::ContextOptions& options = request.options;
    for (const auto& [name, value] : gl_winsys::read_attribute_list(attributes, None)) {
        switch (name) {
        case GLX_CONTEXT_MAJOR_VERSION_ARB: request.major = value; break;
        case GLX_CONTEXT_MINOR_VERSION_ARB: request.minor = value; break;
        case GLX_CONTEXT_FLAGS_ARB: request.flags = value; break;
        case GLX_CONTEXT_PROFILE_MASK_ARB: request.profile = value; break;
        case GLX_SCREEN: request.screen = value; break;
        case GLX_RENDER_TYPE: request.render_type = value; break;
        case GLX_CONTEXT_OPENGL_NO_ERROR_ARB: options.no_error = value; break;
        case GLX_CONTEXT_RESET_NOTIFICATION_STRATEGY_ARB:
            options.lose_on_reset =
                is_second(value, GLX_NO_RESET_NOTIFICATION_ARB, GLX_LOSE_CONTEXT_ON_RESET_ARB);
            break;
        case GLX_CONTEXT_RELEASE_BEHAVIOR_ARB:
            options.flush_on_release = is_second(value, GLX_CONTEXT_RELEASE_BEHAVIOR_NONE_ARB,
                                                 GLX_CONTEXT_RELEASE_BEHAVIOR_FLUSH_ARB);
            break;
        default: fail(BadValue, "contexts have no such attribute");
        }
    }
    if (request.flags & ~(GLX_CONTEXT_DEBUG_BIT_ARB | GLX_CONTEXT_FORWARD_COMPATIBLE_BIT_ARB |
                          GLX_CONTEXT_ROBUST_ACCESS_BIT_ARB))
        fail(BadValue, "contexts have no such flag");
    options.debug = request.flags & GLX_CONTEXT_DEBUG_BIT_ARB;
    options.forward_compatible = request.flags & GLX_CONTEXT_FORWARD_COMPATIBLE_BIT_ARB;
    options.robust_access = request.flags & GLX_CONTEXT_ROBUST_ACCESS_BIT_ARB;
    return request;
}

gl::Api profile_api(int profile) {
    switch (profile) {
    case GLX_CONTEXT_CORE_PROFILE_BIT_ARB: return gl::Api::Core;
    case GLX_CONTEXT_COMPATIBILITY_PROFILE_BIT_ARB: return gl::Api::Compatibility;
    case GLX_CONTEXT_ES_PROFILE_BIT_EXT: return gl::Api::Es;
    default: fail(GlxError::Profile, "the profile mask does not name one profile");
    }
}

gl::ContextDesc describe_context(const Request& request) {
    if (request.render_type == GLX_COLOR_INDEX_TYPE)
        fail(BadMatch, "no config has colour indices");
    if (request.render_type != GLX_RGBA_TYPE)
        fail(BadValue, "there is no such render type");
    const gl::Api api = profile_api(request.profile);
    const bool es = api == gl::Api::Es;
    const std::optional<unsigned> version = gl_winsys::defined_version(es, request.major, request.minor);
    if (!version && es)
        fail(GlxError::Profile, "OpenGL ES has no such version");
    if (!version || (request.options.forward_compatible && *version < gl_winsys::kForwardCompatibleVersion))
        fail(BadMatch, "OpenGL has no such version");
    const gl::Api desktop_api = *version >= gl_winsys::kProfilesVersion ? api : gl::Api::Compatibility;
    return {.api = es ? gl_winsys::es_api(*version) : desktop_api,
            .version = *version,
            .options = request.options};
}

GLXContext create_context(Server& server, Display* display, const std::optional<Config>& config,
                          GLXContext share, const Request& request) {
    gl::ContextDesc desc = describe_context(request);
    const Context* shared = share ? &server.context(share) : nullptr;
    desc.share = shared ? shared->state() : nullptr;
    if (const char* conflict = gl_winsys::find_conflict(desc.options, shared))
        fail(BadMatch, conflict);
    const auto context = make_ref<Context>();
    context->config = config;
    context->creator = display;
    if (!context->create(*device(), desc))
        fail(GlxError::FbConfig, "the version or profile is not supported");
    const auto handle = reinterpret_cast<GLXContext>(context.get());
    server.contexts[handle] = context;
    return handle;
}

} // namespace

GLXContext api::CreateContext(Display* display, XVisualInfo* visual, GLXContext share, Bool) {
    const LockedServer server(display);
    const Config* config = server->find_config(visual);
    if (!config)
        fail(BadValue, "the visual does not support OpenGL");
    return create_context(*server, display, *config, share, {});
}

GLXContext api::CreateNewContext(Display* display, GLXFBConfig config, int render_type, GLXContext share,
                                 Bool) {
    const LockedServer server(display);
    return create_context(*server, display, server->config(config), share, {.render_type = render_type});
}

GLXContext api::CreateContextAttribsARB(Display* display, GLXFBConfig config, GLXContext share, Bool,
                                        const int* attributes) {
    const LockedServer server(display);
    const Request request = read_request(attributes);
    server->screen(request.screen);
    return create_context(*server, display, config ? std::optional(server->config(config)) : std::nullopt,
                          share, request);
}

void api::DestroyContext(Display* display, GLXContext context) {
    const LockedServer server(display);
    server->context(context);
    server->contexts.erase(context);
}

void api::CopyContext(Display*, GLXContext, GLXContext, unsigned long) {
    fail(BadImplementation, "glXCopyContext is not supported");
}

Bool api::IsDirect(Display* display, GLXContext context) {
    LockedServer(display)->context(context);
    return True;
}

int api::QueryContext(Display* display, GLXContext context, int name, int* value) {
    const LockedServer server(display);
    const Config config = server->context(context).config.value_or(Config{});
    switch (name) {
    case GLX_FBCONFIG_ID: *value = config.id; break;
    case GLX_RENDER_TYPE: *value = GLX_RGBA_TYPE; break;
    case GLX_SCREEN: *value = config.screen; break;
    case GLX_VISUAL_ID: *value = config.visual; break;
    default: return GLX_BAD_ATTRIBUTE;
    }
    return Success;
}

Bool api::MakeCurrent(Display* display, GLXDrawable drawable, GLXContext context) {
    return MakeContextCurrent(display, drawable, drawable, context);
}

Bool api::MakeContextCurrent(Display* display, GLXDrawable draw, GLXDrawable read, GLXContext handle) {
    const LockedServer server(display);
    Context* context = handle ? &server->context(handle) : nullptr;
    if (!draw != !read || (draw && !context))
        fail(BadMatch, "a context takes two drawables or none");
    const Ref<Drawable> to_draw = draw ? &bind_drawable(*server, display, draw, context->config) : nullptr;
    const Ref<Drawable> to_read = read ? &bind_drawable(*server, display, read, context->config) : nullptr;
    const gl_winsys::BindResult result = make_current(context, to_draw.get(), to_read.get());
    if (result == gl_winsys::BindResult::InUseElsewhere)
        fail(BadAccess, "the context is current on another thread");
    if (result == gl_winsys::BindResult::Incompatible)
        fail(BadMatch, "the configs of the context and a drawable are not compatible");
    if (context) {
        context->bound_through = display;
        context->draw_id = draw;
    }
    return True;
}

Display* api::GetCurrentDisplay() {
    const auto* context = static_cast<const Context*>(gl_winsys::current_context());
    return context ? context->bound_through : nullptr;
}

GLXDrawable api::GetCurrentDrawable() {
    const auto* context = static_cast<const Context*>(gl_winsys::current_context());
    return context ? context->draw_id : None;
}

Bool api::QueryVersion(Display*, int* major, int* minor) {
    if (major)
        *major = 1;
    if (minor)
        *minor = 4;
    return True;
}

void api::WaitGL() {
    gl::finish();
}

void api::WaitX() {
    if (Display* display = GetCurrentDisplay())
        XSync(display, False);
    gl_winsys::reload_current_pixmaps();
}

} // namespace tepui::glx
