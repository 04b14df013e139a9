#include "gl_winsys/attribute_list.h"
#include "gl_winsys/window.h"
#include "winsys/x11/request.h"

#include "glx/server.h"

#include <X11/Xlib-xcb.h>

namespace tepui::glx {

namespace {

using Kind = Drawable::Kind;

Drawable* find_drawable(const Server& server, GLXDrawable id) {
    if (const auto found = server.drawables.find(id); found != server.drawables.end())
        return found->second.get();
    // Applications also name a GLXWindow by its X window.
    for (const auto& [other_id, drawable] : server.drawables) {
        if (drawable->kind == Kind::GlxWindow && drawable->window == id)
            return drawable.get();
    }
    return nullptr;
}

// This also sends the requests that the application has buffered, such as the window's creation.
winsys::x11::Reply<xcb_get_geometry_reply_t> window_geometry(Display* display, Window window) {
    return winsys::x11::get_geometry(XGetXCBConnection(display), window);
}

// Nothing tells us when a window is destroyed, so we look whenever another one comes.
void forget_destroyed_windows(Server& server, Display* display) {
    std::erase_if(server.drawables, [display](const auto& entry) {
        return entry.second->kind == Kind::PlainWindow && !window_geometry(display, entry.first);
    });
}

Ref<Drawable> new_drawable(Display* display, Kind kind, const Config& config) {
    auto drawable = make_ref<Drawable>();
    drawable->kind = kind;
    drawable->creator = display;
    drawable->config = config;
    return drawable;
}

Ref<Drawable> new_window(Server& server, Display* display, Kind kind, const Config& config, Window window) {
    if (!config.visual)
        fail(BadMatch, "the config does not support windows");
    forget_destroyed_windows(server, display);
    const Ref<Drawable> drawable = new_drawable(display, kind, config);
    drawable->window = window;
    drawable->drawable =
        gl_winsys::create_x11_window(*device(), config.framebuffer, DisplayString(display), window);
    if (!drawable->drawable)
        fail(BadMatch, "the window's visual does not support OpenGL");
    return drawable;
}

GLXDrawable add_drawable(Server& server, Display* display, const Ref<Drawable>& drawable) {
    const XID id = xcb_generate_id(XGetXCBConnection(display));
    server.drawables[id] = drawable;
    return id;
}

// It is drawn to as a window with one buffer is.
GLXDrawable create_pixmap(Server& server, Display* display, Config config, Pixmap pixmap) {
    if (!window_geometry(display, pixmap))
        fail(BadPixmap, "there is no such pixmap");
    config.framebuffer.double_buffered = false;
    return add_drawable(server, display, new_window(server, display, Kind::Pixmap, config, pixmap));
}

const Config& config_of_window(const Server& server, Display* display, Window window) {
    XWindowAttributes attributes;
    if (!XGetWindowAttributes(display, window, &attributes))
        fail(GlxError::Drawable, "the drawable is no window");
    const XVisualInfo visual = {.visualid = XVisualIDFromVisual(attributes.visual),
                                .screen = XScreenNumberOfScreen(attributes.screen)};
    const Config* config = server.find_config(&visual);
    if (!config)
        fail(BadMatch, "the window's visual does not support OpenGL");
    return *config;
}

void destroy_drawable(Display* display, GLXDrawable id, Kind kind, GlxError error) {
    const LockedServer server(display);
    const auto found = server->drawables.find(id);
    if (found == server->drawables.end() || found->second->kind != kind)
        fail(error, "there is no such drawable of this kind");
    server->drawables.erase(found);
}

// Null for a window that has never been current.
Drawable* check_drawable(const Server& server, Display* display, GLXDrawable id) {
    Drawable* drawable = find_drawable(server, id);
    if (!drawable && !window_geometry(display, id))
        fail(GlxError::Drawable, "there is no such drawable");
    return drawable;
}

hal::Extent3D extent_of(Display* display, const Drawable* drawable, GLXDrawable id) {
    if (drawable && !drawable->window)
        return drawable->size;
    const auto geometry = window_geometry(display, drawable ? drawable->window : id);
    if (!geometry)
        fail(GlxError::Drawable, "the window is gone");
    return {geometry->width, geometry->height};
}

} // namespace

Drawable& bind_drawable(Server& server, Display* display, GLXDrawable id,
                        const std::optional<Config>& config) {
    if (Drawable* known = check_drawable(server, display, id))
        return *known;
    const Ref<Drawable> drawable = new_window(server, display, Kind::PlainWindow,
                                              config ? *config : config_of_window(server, display, id), id);
    server.drawables[id] = drawable;
    return *drawable;
}

GLXWindow api::CreateWindow(Display* display, GLXFBConfig handle, Window window, const int*) {
    const LockedServer server(display);
    const Config& config = server->config(handle);
    if (!window_geometry(display, window))
        fail(BadWindow, "there is no such window");
    if (const Drawable* other = find_drawable(*server, window); other && other->kind != Kind::PlainWindow)
        fail(BadAlloc, "the window already has a GLXWindow");
    return add_drawable(*server, display, new_window(*server, display, Kind::GlxWindow, config, window));
}

void api::DestroyWindow(Display* display, GLXWindow window) {
    destroy_drawable(display, window, Kind::GlxWindow, GlxError::Window);
}

GLXPbuffer api::CreatePbuffer(Display* display, GLXFBConfig config, const int* attributes) {
    const LockedServer server(display);
    const Ref<Drawable> pbuffer = new_drawable(display, Kind::Pbuffer, server->config(config));
    int width = 0;
    int height = 0;
    for (const auto& [name, value] : gl_winsys::read_attribute_list(attributes, None)) {
        switch (name) {
        case GLX_PBUFFER_WIDTH: width = value; break;
        case GLX_PBUFFER_HEIGHT: height = value; break;
        case GLX_LARGEST_PBUFFER: pbuffer->largest = value; break;
        case GLX_PRESERVED_CONTENTS: pbuffer->preserved = value; break;
        default: break; // GLX defines no error for an unknown attribute
        }
    }
    if (width < 0 || height < 0)
        fail(BadValue, "the width or height is negative");
    if (!pbuffer->create_pbuffer(*device(), width, height))
        fail(BadAlloc, "the pbuffer is too large");
    return add_drawable(*server, display, pbuffer);
}

void api::DestroyPbuffer(Display* display, GLXPbuffer pbuffer) {
    destroy_drawable(display, pbuffer, Kind::Pbuffer, GlxError::Pbuffer);
}

GLXPixmap api::CreatePixmap(Display* display, GLXFBConfig config, Pixmap pixmap, const int*) {
    const LockedServer server(display);
    return create_pixmap(*server, display, server->config(config), pixmap);
}

GLXPixmap api::CreateGLXPixmap(Display* display, XVisualInfo* visual, Pixmap pixmap) {
    const LockedServer server(display);
    const Config* config = server->find_config(visual);
    if (!config)
        fail(BadValue, "the visual does not support OpenGL");
    return create_pixmap(*server, display, *config, pixmap);
}

void api::DestroyPixmap(Display* display, GLXPixmap pixmap) {
    destroy_drawable(display, pixmap, Kind::Pixmap, GlxError::Pixmap);
}

void api::QueryDrawable(Display* display, GLXDrawable id, int name, unsigned* value) {
    const LockedServer server(display);
    const Drawable* drawable = check_drawable(*server, display, id);
    switch (name) {
    case GLX_WIDTH: *value = extent_of(display, drawable, id).width; break;
    case GLX_HEIGHT: *value = extent_of(display, drawable, id).height; break;
    case GLX_FBCONFIG_ID: *value = drawable ? drawable->config.id : 0; break;
    case GLX_PRESERVED_CONTENTS: *value = !drawable || drawable->preserved; break;
    case GLX_LARGEST_PBUFFER: *value = drawable && drawable->largest; break;
    default: break;
    }
}

// The only event is the loss of a buffer, which never happens.
void api::SelectEvent(Display* display, GLXDrawable id, unsigned long mask) {
    const LockedServer server(display);
    if (Drawable* drawable = check_drawable(*server, display, id))
        drawable->event_mask = mask;
}

void api::GetSelectedEvent(Display* display, GLXDrawable id, unsigned long* mask) {
    const LockedServer server(display);
    const Drawable* drawable = check_drawable(*server, display, id);
    *mask = drawable ? drawable->event_mask : 0;
}

void api::SwapBuffers(Display* display, GLXDrawable id) {
    const Ref<Drawable> drawable = check_drawable(*LockedServer(display), display, id);
    // Applications count on this to map their windows.
    XFlush(display);
    if (drawable && drawable->config.framebuffer.double_buffered)
        drawable->drawable->swap_buffers();
    else
        gl::flush();
}

} // namespace tepui::glx
