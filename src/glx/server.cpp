#include "device/device.h"

#include "glx/server.h"

#include <X11/Xlibint.h>

namespace tepui::glx {

namespace {

// Sorted, since programs that look for a name stop at the first one that begins with it.
constexpr char kExtensions[] =
    "GLX_ARB_context_flush_control GLX_ARB_create_context GLX_ARB_create_context_no_error "
    "GLX_ARB_create_context_profile GLX_ARB_create_context_robustness GLX_ARB_framebuffer_sRGB "
    "GLX_ARB_get_proc_address GLX_ARB_multisample GLX_EXT_buffer_age GLX_EXT_create_context_es2_profile "
    "GLX_EXT_create_context_es_profile GLX_EXT_framebuffer_sRGB GLX_EXT_no_config_context "
    "GLX_EXT_swap_control GLX_EXT_swap_control_tear GLX_EXT_texture_from_pixmap GLX_EXT_visual_info "
    "GLX_EXT_visual_rating GLX_MESA_copy_sub_buffer GLX_MESA_query_renderer GLX_MESA_swap_control "
    "GLX_SGIS_multisample GLX_SGI_swap_control";

constinit ProcessMutex mutex(ForkRank::WindowApi);

// By the display's name, less its screen.
std::map<std::string, Server>& servers() {
    static auto* const all = new std::map<std::string, Server>;
    return *all;
}

std::string server_name(Display* display) {
    const std::string_view name = DisplayString(display);
    return std::string(name.substr(0, name.find('.', name.rfind(':'))));
}

// The visuals that no config has taken stand for the first config.
Screen describe_screen(Display* display, int number) {
    const Ref<winsys::WindowSystem> system = window_system(display, number);
    Screen screen = {.configs = list_configs(*device(), gl_winsys::Offer::Glx, *system)};
    for (Config& config : screen.configs) {
        config.screen = number;
        if (config.has_windows)
            screen.by_visual.emplace(config.visual, &config);
    }
    const winsys::Visuals visuals = system->visuals();
    for (const std::vector<uint32_t>* ids : {&visuals.opaque, &visuals.translucent}) {
        for (const uint32_t id : *ids)
            screen.by_visual.emplace(id, &screen.configs.front());
    }
    return screen;
}

// The server frees what a connection created when it closes, and gives its IDs to the next one.
int forget_connection(Display* display, XExtCodes*) noexcept {
    const std::lock_guard lock(mutex);
    for (auto& [name, server] : servers()) {
        const auto* current = static_cast<const Context*>(gl_winsys::current_context());
        if (current && current->bound_through == display)
            gl_winsys::make_current(nullptr, nullptr, nullptr);
        const auto came_from_it = [display](const auto& entry) { return entry.second->creator == display; };
        std::erase_if(server.contexts, came_from_it);
        std::erase_if(server.drawables, came_from_it);
        server.connections.erase(display);
    }
    return 0;
}

} // namespace

hal::Device* device() {
    static const auto* const opened = new Ref<hal::Device>(device::open_default());
    return opened->get();
}

Ref<winsys::WindowSystem> window_system(Display* display, int screen) {
    Ref<winsys::WindowSystem> system = winsys::open_window_system({winsys::Platform::Xlib, display, screen});
    if (!system)
        fail(BadAlloc, "the module for X11 did not load");
    return system;
}

LockedServer::LockedServer(Display* display) : lock_(mutex), server_(&servers()[server_name(display)]) {
    while (std::ssize(server_->screens) < ScreenCount(display))
        server_->screens.push_back(describe_screen(display, server_->screens.size()));
    if (server_->connections.insert(display).second) {
        if (const XExtCodes* codes = XAddExtension(display))
            XESetCloseDisplay(display, codes->extension, forget_connection);
    }
}

const Config* Server::find_config(GLXFBConfig handle) const {
    for (const Screen& candidate : screens) {
        if (const Config* found = gl_winsys::find_config(candidate.configs, handle))
            return found;
    }
    return nullptr;
}

const Config* Server::find_config(const XVisualInfo* visual) const {
    if (!visual || visual->screen < 0 || visual->screen >= std::ssize(screens))
        return nullptr;
    const auto& by_visual = screens[visual->screen].by_visual;
    const auto found = by_visual.find(visual->visualid);
    return found == by_visual.end() ? nullptr : found->second;
}

const Config& Server::config(GLXFBConfig handle) const {
    const Config* found = find_config(handle);
    if (!found)
        fail(GlxError::FbConfig, "there is no such config");
    return *found;
}

Context& Server::context(GLXContext handle) const {
    // One that was destroyed while current lasts until it is released.
    auto* current = static_cast<Context*>(gl_winsys::current_context());
    if (current && reinterpret_cast<GLXContext>(current) == handle)
        return *current;
    const auto found = contexts.find(handle);
    if (found == contexts.end())
        fail(GlxError::Context, "there is no such context");
    return *found->second;
}

const Screen& Server::screen(int number) const {
    if (number < 0 || number >= std::ssize(screens))
        fail(BadValue, "there is no such screen");
    return screens[number];
}

const char* api::GetClientString(Display*, int name) {
    switch (name) {
    case GLX_VENDOR: return "Tepui";
    case GLX_VERSION: return "1.4";
    case GLX_EXTENSIONS: return kExtensions;
    default: return nullptr;
    }
}

// Nothing is left to the X server's GLX, so we are the server too.
const char* api::QueryServerString(Display* display, int, int name) {
    return GetClientString(display, name);
}

const char* api::QueryExtensionsString(Display*, int) {
    return kExtensions;
}

} // namespace tepui::glx
