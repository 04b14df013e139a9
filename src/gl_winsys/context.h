#pragma once

#include "gl_winsys/config.h"
#include "gl_winsys/window.h"

// Contexts and surfaces, and which are current. The caller's lock guards all of it.
namespace tepui::gl_winsys {

class Context;

// A window, a pixmap or a pbuffer.
class Surface : public RefCounted {
public:
    Config config;
    Ref<gl::Drawable> drawable;
    uintptr_t native = 0; // the window or pixmap; 0 for a pbuffer
    bool is_pixmap = false;
    std::atomic<int> swap_interval = default_swap_interval();
    hal::Extent3D size;        // of a pbuffer, which may be empty
    bool largest = false;      // the pbuffer was allowed to be smaller than asked for
    bool is_exclusive = false; // only one thread may have it current
    Context* user = nullptr;   // the current context that draws to it or reads from it

    // False if it is too large, or there is no memory.
    bool create_pbuffer(hal::Device& device, uint32_t width, uint32_t height);
    // False if `native` is nothing that can show the config's images, or there is no memory.
    bool create_window(hal::Device& device, winsys::WindowSystem& system, bool is_opaque = false);

    hal::Extent3D extent() const { return native ? drawable->extent() : size; }
    // Only flushes, if there is no back buffer.
    void swap_buffers(std::span<const int32_t> damage = {}) const;
};

class Context : public RefCounted {
public:
    ~Context() override;

    // False if the version is not to be had, or there is no memory.
    bool create(hal::Device& device, const gl::ContextDesc& desc);
    gl::Context* state() const { return state_; }

    std::optional<Config> config;
    gl::Api api = gl::Api::Compatibility;
    gl::ContextOptions options;
    bool is_current = false;
    Ref<Surface> draw;
    Ref<Surface> read;

private:
    gl::Context* state_ = nullptr;
};

// In the form of gl::ContextDesc. Empty unless a specification of the API has this number.
std::optional<unsigned> defined_version(bool es, int major, int minor);

gl::Api es_api(unsigned version);

// Why a context cannot have these options; or null.
const char* find_conflict(const gl::ContextOptions& options, const Context* share);

// The first version that may be forward-compatible, and the first that has profiles.
constexpr unsigned kForwardCompatibleVersion = 30;
constexpr unsigned kProfilesVersion = 32;

// The calling thread's, or null.
Context* current_context();

// After the window system has finished its drawing: the thread's pixmaps take that in.
void reload_current_pixmaps();

enum class BindResult : uint8_t { Bound, InUseElsewhere, Incompatible };

// The thread holds all three until it binds others. They may all be null; so may both surfaces alone.
BindResult make_current(Context* context, Surface* draw, Surface* read);

} // namespace tepui::gl_winsys
