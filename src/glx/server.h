#pragma once

#include "util/fork.h"

#include "glx/api.h"
#include "glx/error.h"

#include <mutex>
#include <set>

namespace tepui::glx {

using gl_winsys::Config;

// Its buffers are made when it is first current, since many a pixmap is only ever a texture.
class Drawable : public gl_winsys::Surface {
public:
    // A plain window becomes a drawable when it is first named.
    enum class Kind : uint8_t { PlainWindow, GlxWindow, Pixmap, Pbuffer };

    Kind kind = Kind::PlainWindow;
    Display* creator = nullptr;
    bool preserved = true;
    unsigned long event_mask = 0;
    int texture_format = GLX_TEXTURE_FORMAT_NONE_EXT;
    int texture_target = GLX_TEXTURE_2D_EXT;
};

class Context : public gl_winsys::Context {
public:
    Display* creator = nullptr;
    Display* bound_through = nullptr; // the display of the last glXMakeCurrent
    GLXDrawable draw_id = None;
};

struct Screen {
    std::vector<Config> configs;
    std::map<VisualID, const Config*> by_visual;
};

// What all connections to one X server share. It lasts as long as the process, because applications use a
// config after closing the connection that it came from.
struct Server {
    std::vector<Screen> screens;
    std::map<XID, Ref<Drawable>> drawables;
    std::map<GLXContext, Ref<Context>> contexts;
    std::set<Display*> connections;

    // Null if there is no such one.
    const Config* find_config(GLXFBConfig handle) const;
    const Config* find_config(const XVisualInfo* visual) const;
    // These throw the error for a bad handle.
    const Config& config(GLXFBConfig handle) const;
    Context& context(GLXContext handle) const;
    const Screen& screen(int number) const;
};

// Holds the lock that guards every GLX object, and gives the server of a display.
class LockedServer {
public:
    explicit LockedServer(Display* display);

    Server* operator->() const { return server_; }
    Server& operator*() const { return *server_; }

private:
    std::unique_lock<ProcessMutex> lock_;
    Server* server_;
};

// The process's device, or null if there is none.
hal::Device* device();

// Throws BadAlloc if its module does not load.
Ref<winsys::WindowSystem> window_system(Display* display, int screen = -1);

// The drawable of an ID, which may be a window that has none yet. Throws if there is no such thing.
Drawable& checked_drawable(Server& server, Display* display, GLXDrawable id);
// The same with its buffers. A plain window gets those of `config`, or without one those of its visual.
Drawable& bind_drawable(Server& server, Display* display, GLXDrawable id,
                        const std::optional<Config>& config);

} // namespace tepui::glx
