#include "gl_winsys/context.h"

#include <algorithm>

namespace tepui::gl_winsys {

namespace {

// It holds a reference, which a Ref could not do without a destructor at the thread's exit.
thread_local Context* current;

BindResult check_binding(const Context& context, std::initializer_list<const Surface*> surfaces) {
    if (context.is_current && &context != current)
        return BindResult::InUseElsewhere;
    for (const Surface* surface : surfaces) {
        if (surface && surface->is_exclusive && surface->user && surface->user != current)
            return BindResult::InUseElsewhere;
        if (surface && context.config && !context.config->is_compatible(surface->config))
            return BindResult::Incompatible;
    }
    return BindResult::Bound;
}

void mark_surfaces(const Context& context, Context* user) {
    if (context.draw)
        context.draw->user = context.read->user = user;
}

} // namespace

bool Surface::create_pbuffer(hal::Device& device, uint32_t width, uint32_t height) {
    const uint32_t limit = config.max_size;
    if (!largest && (width > limit || height > limit))
        return false;
    size = {std::min(width, limit), std::min(height, limit)};
    drawable =
        gl::create_pbuffer(device, config.framebuffer, std::max(size.width, 1u), std::max(size.height, 1u));
    return static_cast<bool>(drawable);
}

bool Surface::create_window(hal::Device& device, winsys::WindowSystem& system, bool is_opaque) {
    if (auto surface = system.open_gl_window(native)) {
        const WindowDesc desc = {config.framebuffer.color, is_pixmap, is_opaque};
        drawable =
            gl::create_window(device, config.framebuffer, create_backend(device, std::move(surface), desc));
    }
    return static_cast<bool>(drawable);
}

void Surface::swap_buffers(std::span<const int32_t> damage) const {
    if (drawable && config.double_buffered())
        drawable->swap_buffers({swap_interval, damage});
    else
        gl::flush();
}

Context::~Context() {
    if (state_)
        gl::destroy_context(state_);
}

bool Context::create(hal::Device& device, const gl::ContextDesc& desc) {
    if (desc.options.forward_compatible && desc.version < kForwardCompatibleVersion)
        return false;
    api = desc.api;
    options = desc.options;
    state_ = gl::create_context(device, desc);
    return state_;
}

std::optional<unsigned> defined_version(bool es, int major, int minor) {
    // By major version, from 1.
    constexpr int kLastEsMinor[] = {1, 0, 2};
    constexpr int kLastDesktopMinor[] = {5, 1, 3, 6};
    const auto last_minor = es ? std::span<const int>(kLastEsMinor) : kLastDesktopMinor;
    if (major < 1 || major > std::ssize(last_minor) || minor < 0 || minor > last_minor[major - 1])
        return {};
    return 10 * major + minor;
}

gl::Api es_api(unsigned version) {
    constexpr unsigned kFirstProgrammableVersion = 20;
    return version < kFirstProgrammableVersion ? gl::Api::Es1 : gl::Api::Es;
}

const char* find_conflict(const gl::ContextOptions& options, const Context* share) {
    if (options.no_error && (options.debug || options.robust_access))
        return "a context without errors cannot be a debug context, or robust";
    if (share && share->options.no_error != options.no_error)
        return "only one of the contexts that would share objects is without errors";
    if (share && share->options.lose_on_reset != options.lose_on_reset)
        return "the contexts that would share objects differ in their reset notification";
    return nullptr;
}

Context* current_context() {
    return current;
}

void reload_current_pixmaps() {
    if (!current || !current->draw)
        return;
    if (current->draw->is_pixmap)
        current->draw->drawable->reload();
    if (current->read->is_pixmap && current->read != current->draw)
        current->read->drawable->reload();
}

BindResult make_current(Context* context, Surface* draw, Surface* read) {
    if (const BindResult result = context ? check_binding(*context, {draw, read}) : BindResult::Bound;
        result != BindResult::Bound)
        return result;
    gl::make_current(context ? context->state() : nullptr, draw ? draw->drawable.get() : nullptr,
                     read ? read->drawable.get() : nullptr);

    Ref<Surface> new_draw = draw;
    Ref<Surface> new_read = read;
    if (context)
        context->retain();
    if (Context* previous = std::exchange(current, context)) {
        mark_surfaces(*previous, nullptr);
        previous->is_current = false;
        previous->draw = previous->read = nullptr;
        previous->release();
    }
    if (context) {
        context->is_current = true;
        context->draw = std::move(new_draw);
        context->read = std::move(new_read);
        mark_surfaces(*context, context);
    }
    return BindResult::Bound;
}

} // namespace tepui::gl_winsys
