#include "gl/draw/prepare.h"

#include "gl/capture/transform_feedback.h"
#include "gl/framebuffer/targets.h"
#include "gl/query/query.h"
#include "gl/vertex/vertex_array.h"

namespace tepui::gl {
namespace {

constexpr DirtyFlags kFollowsFramebuffer{Dirty::Viewport, Dirty::Multisample, Dirty::DepthStencil,
                                         Dirty::Blend,    Dirty::Raster,      Dirty::BuiltinUniforms};
constexpr DirtyFlags kFollowsProgram{Dirty::Program,       Dirty::BuiltinUniforms, Dirty::Textures,
                                     Dirty::ShaderBuffers, Dirty::VertexArrays,    Dirty::Raster};

void describe_targets(DrawCache& cache, const DrawTargets& targets) {
    cache.area = targets.area;
    cache.samples = targets.samples;
    cache.depth_bits = targets.depth.channel(GL_DEPTH).bits;
    cache.has_stencil = targets.stencil.is_defined();
    cache.colors = cache.integer_colors = cache.colors_without_alpha = 0;
    for (unsigned index = 0; index < targets.colors.size(); ++index) {
        const Image& image = targets.colors[index];
        if (!image.is_defined())
            continue;
        cache.colors |= 1 << index;
        cache.integer_colors |= describe(image.storage->image->desc().format).is_integer() << index;
        cache.colors_without_alpha |= !image.base->has_alpha() << index;
    }
}

// Ends the open pass if it is another. Empty if it is the one.
std::optional<Pass> choose_pass(Context& context) {
    const DrawTargets targets = draw_targets(context);
    describe_targets(context.draw, targets);
    context.dirty |= kFollowsFramebuffer;
    const Pass pass = describe_pass(context, targets);
    if (context.stream.is_open(pass))
        return {};
    context.stream.end_pass();
    return pass;
}

bool choose_program(Context& context) {
    Executable* executable = select_executable(context);
    if (executable != context.draw.executable.get()) {
        context.draw.executable = executable;
        context.dirty |= kFollowsProgram;
        if (executable && executable->writes_viewport_index)
            context.dirty.set(Dirty::Viewport);
    }
    return executable;
}

void check_state(Context& context, DirtyFlags dirty) {
    if (dirty.has_any({Dirty::Program, Dirty::Blend}))
        check_blending(context);
    if (dirty.has_any({Dirty::Program, Dirty::Capture})) {
        context.draw.allowed_modes = find_allowed_modes(context);
        context.draw.has_limited_capture = has_limited_capture(context);
    }
}

void set_program(Context& context, DirtyFlags dirty) {
    Executable& executable = *context.draw.executable;
    if (dirty.has(Dirty::Program)) {
        context.stream.keep(*executable.program, executable.last_use);
        context.stream.encoder().bind_program(hal::BindPoint::Graphics, executable.program.get());
    }
    const bool reads_state = dirty.has_any({Dirty::Program, Dirty::BuiltinUniforms}) ||
                             (executable.smooths && dirty.has_any({Dirty::Viewport, Dirty::Raster}));
    if (reads_state || dirty.has(Dirty::Constants))
        set_constants(context, executable, hal::BindPoint::Graphics, reads_state);
}

void use_resources(Context& context, DirtyFlags dirty, DrawInputs inputs) {
    for (Resource* input : inputs) {
        if (input)
            context.stream.read(*input, hal::PipelineStage::Geometry);
    }
    if (dirty.has(Dirty::Textures))
        set_textures(context, *context.draw.executable, hal::BindPoint::Graphics);
    if (dirty.has(Dirty::VertexArrays))
        set_vertex_input(context);
    if (dirty.has(Dirty::ShaderBuffers))
        set_shader_buffers(context, *context.draw.executable, hal::BindPoint::Graphics);
}

// Returns false if a transfer or a barrier has come between, which makes the flags dirty again.
bool apply(Context& context, const Pass* pass, DrawInputs inputs) {
    const DirtyFlags dirty = std::exchange(context.dirty, {});
    try {
        check_state(context, dirty);
        use_resources(context, dirty, inputs);
        std::optional<CaptureBuffers> capture;
        if (dirty.has(Dirty::Capture)) {
            context.stream.end_capture();
            if (is_capturing(context) && !context.draw.is_internal)
                capture = use_capture_buffers(context);
        }
        if (!context.dirty.empty()) {
            context.dirty |= dirty;
            return false;
        }
        set_program(context, dirty);
        set_pipeline_state(context, dirty);
        if (pass)
            context.stream.begin_pass(*pass);
        if (capture)
            context.stream.begin_capture(*capture);
        if (dirty.has(Dirty::Query) && !context.active_queries.empty())
            resume_queries(context);
        return true;
    } catch (...) {
        context.dirty |= dirty;
        throw;
    }
}

} // namespace

bool prepare_draw(Context& context, DrawInputs inputs) {
    context.stream.claim(context.dirty);
    context.draw.plain_mode.reset();
    if (context.dirty.has(Dirty::VertexArrays))
        bound_vertex_array(context);
    if (!context.dirty.has(Dirty::Framebuffer)) {
        if (context.dirty.has_any({Dirty::Program, Dirty::FixedFunction}) && !choose_program(context))
            return false;
        if (apply(context, nullptr, inputs))
            return true;
    }
    while (true) {
        const std::optional<Pass> pass = choose_pass(context);
        if (context.draw.area.width == 0 || context.draw.area.height == 0 || !choose_program(context))
            return false;
        if (apply(context, pass ? &*pass : nullptr, inputs))
            return true;
    }
}

} // namespace tepui::gl
