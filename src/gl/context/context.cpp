#include "gl/context/context.h"

#include "gl/buffer/buffer.h"
#include "gl/capture/transform_feedback.h"
#include "gl/command/stream.h"
#include "gl/context/versions.h"
#include "gl/debug/output.h"
#include "gl/fixed/compatibility.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/framebuffer/surface.h"
#include "gl/query/query.h"
#include "gl/vertex/vertex_array.h"

namespace tepui::gl {
namespace {

// Runs work for the window system, which has no way to hear of a failure but the context's error.
void run_locked(Context* context, void (*work)(Context&)) {
    if (!context)
        return;
    const std::lock_guard lock(context->shared->mutex);
    try {
        flush_immediate(*context);
        work(*context);
    } catch (...) {
        report_exception(*context);
    }
}

// The first surface decides the viewport, the scissor box, and which buffers are drawn to and read.
void adopt_surfaces(Context& context) {
    context.dirty = DirtyFlags::all();
    if (!context.draw_surface || std::exchange(context.has_had_surface, true))
        return;
    const hal::Extent3D extent = context.draw_surface->extent();
    const Box box{0, 0, static_cast<GLsizei>(extent.width), static_cast<GLsizei>(extent.height)};
    for (ViewportState& viewport : context.state.viewports)
        viewport.box = {0, 0, static_cast<float>(box.width), static_cast<float>(box.height)};
    context.state.scissor.boxes.fill(box);
    const bool has_back = context.draw_surface->config().double_buffered || context.profile.is_es();
    context.default_framebuffer->select_buffer(has_back ? GL_BACK : GL_FRONT);
}

} // namespace

Context::Context(hal::Device& context_device, const ContextDesc& desc)
    : device(&context_device), capabilities(device->capabilities()),
      shared(desc.share ? desc.share->shared.get() : new ShareGroup(context_device)), stream(*shared->stream),
      debug(std::make_unique<DebugState>(desc.options.debug)),
      compatibility(std::make_unique<Compatibility>()), options(desc.options),
      profile(make_profile(context_device, desc.api)), execute_table(make_dispatch_table(profile)),
      extension_string(make_extension_string(profile)), version_string(make_version_string(profile)),
      language_string(make_language_string(profile)) {
    dispatch = execute_table.data();
    state.enabled.set(Cap::FramebufferSrgb, profile.is_es());
    state.point.max_size = capabilities.max_point_size;
    vertex_array = default_vertex_array = make_ref<VertexArray>(0);
    transform_feedback = default_transform_feedback = make_ref<TransformFeedback>(0);
    draw_framebuffer = read_framebuffer = default_framebuffer = make_ref<Framebuffer>(0);
    default_framebuffer->select_buffer(GL_NONE);
    for (unsigned target = 0; target < kTextureTargetCount; ++target) {
        default_textures[target] = make_ref<Texture>(0, static_cast<TextureTarget>(target));
        proxy_textures[target] = make_ref<Texture>(0, static_cast<TextureTarget>(target));
    }
    texture_units.fill(default_textures);
    shared->add_context();
}

Context::~Context() = default;

Context* create_context(hal::Device& device, const ContextDesc& desc) try {
    const ContextDesc chosen = with_overrides(desc);
    const unsigned version = highest_version(device, chosen.api);
    return version == 0 || desc.version > version ? nullptr : new Context(device, chosen);
} catch (const std::exception&) {
    return nullptr;
}

void destroy_context(Context* context) {
    const Ref<ShareGroup> group = context->shared;
    const std::lock_guard lock(group->mutex);
    run_locked(context, [](Context& dying) {
        dying.stream.release(dying.dirty);
        dying.transform_feedback = dying.default_transform_feedback = nullptr;
        dying.transform_feedbacks = {};
        release_programs(dying);
        dying.shared->remove_context();
    });
    delete context;
}

void make_current(Context* context, Drawable* draw, Drawable* read) {
    // The old context may be all that holds the new drawables.
    const Ref<Surface> draw_surface = static_cast<Surface*>(draw);
    const Ref<Surface> read_surface = static_cast<Surface*>(read);
    if (current_context && current_context->options.flush_on_release)
        flush();
    if (current_context)
        current_context->draw_surface = current_context->read_surface = nullptr;
    current_context = context;
    if (!context)
        return;
    context->draw_surface = draw_surface;
    context->read_surface = read_surface;
    // Not under our lock, since a surface takes that of its last share group.
    try {
        for (Surface* surface : {draw_surface.get(), read_surface.get()}) {
            if (surface)
                surface->attach(*context->shared);
        }
    } catch (const std::bad_alloc&) {
        context->draw_surface = context->read_surface = nullptr;
    }
    run_locked(context, adopt_surfaces);
}

void flush() {
    run_locked(current_context, api::Flush);
}

void finish() {
    run_locked(current_context, api::Finish);
}

Ref<Fence> insert_fence() try {
    flush();
    const std::lock_guard lock(current_context->shared->mutex);
    return make_ref<Fence>(*current_context->device, current_context->stream.submitted());
} catch (const std::bad_alloc&) {
    return {};
}

// Those who share an image count on a flush to order its uses, which nothing else would do for them.
void api::Flush(Context& context) {
    if (context.draw_surface)
        context.draw_surface->show_front_buffer();
    context.stream.submit();
    context.stream.wait(context.stream.last_external_use());
}

void api::Finish(Context& context) {
    api::Flush(context);
    context.stream.finish();
    if (context.draw_surface)
        context.draw_surface->wait_for_presents();
}

} // namespace tepui::gl
