#include "gl/image_api.h"
#include "gl_winsys/attribute_list.h"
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
        if (drawable->kind == Kind::GlxWindow && drawable->native == id)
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
    drawable->native = window;
    return drawable;
}

void create_buffers(Drawable& drawable, Display* display) {
    if (!drawable.drawable && !drawable.create_window(*device(), *window_system(display)))
        fail(BadMatch, "the window's visual does not support OpenGL");
}

GLXDrawable add_drawable(Server& server, Display* display, const Ref<Drawable>& drawable) {
    const XID id = xcb_generate_id(XGetXCBConnection(display));
    server.drawables[id] = drawable;
    return id;
}

// It is drawn to as a window with one buffer is.
Ref<Drawable> new_pixmap(Server& server, Display* display, Config config, Pixmap pixmap) {
    if (!window_geometry(display, pixmap))
        fail(BadPixmap, "there is no such pixmap");
    if (!window_system(display)->open_window(pixmap))
        fail(BadMatch, "the pixmap lacks 8 bits a channel");
    config.framebuffer.double_buffered = false;
    const Ref<Drawable> drawable = new_window(server, display, Kind::Pixmap, config, pixmap);
    drawable->is_pixmap = true;
    return drawable;
}

void read_texture_attributes(Drawable& pixmap, const int* attributes) {
    for (const auto& [name, value] : gl_winsys::read_attribute_list(attributes, None)) {
        if (name == GLX_TEXTURE_FORMAT_EXT)
            pixmap.texture_format = value;
        if (name == GLX_TEXTURE_TARGET_EXT)
            pixmap.texture_target = value;
    }
    if (pixmap.texture_format < GLX_TEXTURE_FORMAT_NONE_EXT ||
        pixmap.texture_format > GLX_TEXTURE_FORMAT_RGBA_EXT ||
        (pixmap.texture_target != GLX_TEXTURE_2D_EXT && pixmap.texture_target != GLX_TEXTURE_RECTANGLE_EXT))
        fail(BadValue, "pixmaps have no such texture format or target");
}

const Drawable& texture_pixmap(const Server& server, GLXDrawable id, int buffer) {
    const Drawable* pixmap = find_drawable(server, id);
    if (!pixmap || !pixmap->is_pixmap)
        fail(GlxError::Pixmap, "there is no such pixmap");
    if (buffer != GLX_FRONT_LEFT_EXT)
        fail(BadValue, "a pixmap has only a front buffer");
    if (pixmap->texture_format == GLX_TEXTURE_FORMAT_NONE_EXT)
        fail(BadMatch, "the pixmap has no texture format");
    return *pixmap;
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

hal::Extent3D extent_of(Display* display, const Drawable& drawable) {
    if (!drawable.native)
        return drawable.size;
    const auto geometry = window_geometry(display, drawable.native);
    if (!geometry)
        fail(GlxError::Drawable, "the window is gone");
    return {geometry->width, geometry->height};
}

unsigned buffer_age(const Drawable& drawable) {
    const gl_winsys::Context* context = gl_winsys::current_context();
    if (!context || context->draw.get() != &drawable)
        fail(GlxError::Drawable, "the thread's context does not draw to the drawable");
    return drawable.drawable->buffer_age();
}

} // namespace

Drawable& checked_drawable(Server& server, Display* display, GLXDrawable id) {
    if (Drawable* known = find_drawable(server, id))
        return *known;
    if (!window_geometry(display, id))
        fail(GlxError::Drawable, "there is no such drawable");
    forget_destroyed_windows(server, display);
    const Ref<Drawable> drawable = new_drawable(display, Kind::PlainWindow, {});
    drawable->native = id;
    server.drawables[id] = drawable;
    return *drawable;
}

Drawable& bind_drawable(Server& server, Display* display, GLXDrawable id,
                        const std::optional<Config>& config) {
    Drawable& drawable = checked_drawable(server, display, id);
    if (drawable.kind == Kind::PlainWindow && !drawable.drawable)
        drawable.config = config ? *config : config_of_window(server, display, id);
    if (drawable.native && !drawable.config.has_windows)
        fail(BadMatch, "the config does not support windows");
    create_buffers(drawable, display);
    return drawable;
}

GLXWindow api::CreateWindow(Display* display, GLXFBConfig handle, Window window, const int*) {
    const LockedServer server(display);
    const Config& config = server->config(handle);
    if (!window_geometry(display, window))
        fail(BadWindow, "there is no such window");
    if (const Drawable* other = find_drawable(*server, window); other && other->kind != Kind::PlainWindow)
        fail(BadAlloc, "the window already has a GLXWindow");
    const Ref<Drawable> drawable = new_window(*server, display, Kind::GlxWindow, config, window);
    create_buffers(*drawable, display);
    return add_drawable(*server, display, drawable);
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

GLXPixmap api::CreatePixmap(Display* display, GLXFBConfig config, Pixmap pixmap, const int* attributes) {
    const LockedServer server(display);
    const Ref<Drawable> drawable = new_pixmap(*server, display, server->config(config), pixmap);
    read_texture_attributes(*drawable, attributes);
    return add_drawable(*server, display, drawable);
}

GLXPixmap api::CreateGLXPixmap(Display* display, XVisualInfo* visual, Pixmap pixmap) {
    const LockedServer server(display);
    const Config* config = server->find_config(visual);
    if (!config)
        fail(BadValue, "the visual does not support OpenGL");
    return add_drawable(*server, display, new_pixmap(*server, display, *config, pixmap));
}

void api::DestroyPixmap(Display* display, GLXPixmap pixmap) {
    destroy_drawable(display, pixmap, Kind::Pixmap, GlxError::Pixmap);
}

void api::QueryDrawable(Display* display, GLXDrawable id, int name, unsigned* value) {
    const Ref<Drawable> drawable = &checked_drawable(*LockedServer(display), display, id);
    const int swap_interval = drawable->swap_interval;
    switch (name) {
    case GLX_WIDTH: *value = extent_of(display, *drawable).width; break;
    case GLX_HEIGHT: *value = extent_of(display, *drawable).height; break;
    case GLX_FBCONFIG_ID: *value = drawable->config.id; break;
    case GLX_PRESERVED_CONTENTS: *value = drawable->preserved; break;
    case GLX_LARGEST_PBUFFER: *value = drawable->largest; break;
    case GLX_BACK_BUFFER_AGE_EXT: *value = buffer_age(*drawable); break;
    case GLX_SWAP_INTERVAL_EXT: *value = swap_interval != 0; break;
    case GLX_MAX_SWAP_INTERVAL_EXT: *value = gl_winsys::kMaxSwapInterval; break;
    case GLX_LATE_SWAPS_TEAR_EXT: *value = swap_interval < 0; break;
    case GLX_TEXTURE_FORMAT_EXT: *value = drawable->texture_format; break;
    case GLX_TEXTURE_TARGET_EXT: *value = drawable->texture_target; break;
    case GLX_MIPMAP_TEXTURE_EXT: *value = False; break;
    case GLX_Y_INVERTED_EXT: *value = True; break;
    default: break;
    }
}

// The only event is the loss of a buffer, which never happens.
void api::SelectEvent(Display* display, GLXDrawable id, unsigned long mask) {
    checked_drawable(*LockedServer(display), display, id).event_mask = mask;
}

void api::GetSelectedEvent(Display* display, GLXDrawable id, unsigned long* mask) {
    *mask = checked_drawable(*LockedServer(display), display, id).event_mask;
}

// The texture is a copy. The extension leaves it undefined what later drawing to the pixmap does to it.
void api::BindTexImageEXT(Display* display, GLXDrawable id, int buffer, const int*) {
    const LockedServer server(display);
    const Drawable& pixmap = texture_pixmap(*server, id, buffer);
    if (pixmap.drawable)
        gl::finish();
    const bool has_alpha = pixmap.texture_format == GLX_TEXTURE_FORMAT_RGBA_EXT;
    const auto surface = window_system(display)->open_window(pixmap.native);
    const Format format = has_alpha ? Format::B8G8R8A8_UNORM : Format::B8G8R8X8_UNORM;
    // A compositor cannot know that a window's pixmap is gone, and keeps what it last had.
    if (const Ref<hal::Image> image = surface ? surface->read(*device(), format) : nullptr)
        gl::bind_to_texture(image, pixmap.texture_target == GLX_TEXTURE_RECTANGLE_EXT, has_alpha);
}

void api::ReleaseTexImageEXT(Display* display, GLXDrawable id, int buffer) {
    texture_pixmap(*LockedServer(display), id, buffer);
}

} // namespace tepui::glx
