#include "gl/draw/prepare.h"

#include "gl/framebuffer/targets.h"
#include "gl/query/query.h"

namespace tepui::gl {
namespace {

constexpr DirtyFlags kFollowsFramebuffer{Dirty::Viewport, Dirty::Multisample, Dirty::DepthStencil,
                                         Dirty::Blend};
constexpr DirtyFlags kFollowsProgram{Dirty::Program, Dirty::BuiltinUniforms, Dirty::Textures,
                                     Dirty::VertexArrays, Dirty::Raster};

// Ends the open pass if it is another. Empty if it is the one.
std::optional<Pass> choose_pass(Context& context) {
    const DrawTargets targets = draw_targets(context);
    DrawCache& cache = context.draw;
    cache.area = targets.area;
    cache.samples = targets.samples;
    cache.has_depth = targets.depth.is_defined();
    cache.has_stencil = targets.stencil.is_defined();
    cache.colors_without_alpha = 0;
    for (unsigned index = 0; index < targets.colors.size(); ++index) {
        const Image& image = targets.colors[index];
        if (image.is_defined() && !image.base->has_alpha())
            cache.colors_without_alpha |= 1 << index;
    }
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
    }
    return executable;
}

void set_program(Context& context, DirtyFlags dirty) {
    Executable& executable = *context.draw.executable;
    hal::Encoder& encoder = context.stream.encoder();
    if (dirty.has(Dirty::Program)) {
        context.stream.keep(executable.program);
        encoder.bind_program(hal::BindPoint::Graphics, executable.program.get());
    }
    const bool fill_builtins =
        dirty.has_any({Dirty::Program, Dirty::BuiltinUniforms}) && !executable.builtin_constants.empty();
    if (fill_builtins) {
        for (const BuiltinConstant& constant : executable.builtin_constants)
            read_builtin_uniform(context, constant.source, executable.constants.data() + constant.offset);
    }
    if ((fill_builtins || dirty.has_any({Dirty::Program, Dirty::Constants})) && !executable.constants.empty())
        encoder.set_constants(hal::BindPoint::Graphics, 0, executable.constants);
}

// Returns false if a transfer or a barrier has come between, which makes the flags dirty again.
bool apply(Context& context, const Pass* pass) {
    const DirtyFlags dirty = std::exchange(context.dirty, {});
    try {
        if (dirty.has(Dirty::Textures))
            set_textures(context);
        if (dirty.has(Dirty::VertexArrays))
            set_vertex_input(context);
        if (!context.dirty.empty()) {
            context.dirty |= dirty;
            return false;
        }
        set_program(context, dirty);
        set_pipeline_state(context, dirty);
        if (pass)
            context.stream.begin_pass(*pass);
        if (context.occlusion_query && !context.stream.is_counting())
            context.occlusion_query->resume(context.stream);
        return true;
    } catch (...) {
        context.dirty |= dirty;
        throw;
    }
}

} // namespace

bool prepare_draw(Context& context) {
    context.stream.claim(context.dirty);
    if (!context.dirty.has(Dirty::Framebuffer)) {
        if (context.dirty.has_any({Dirty::Program, Dirty::FixedFunction}) && !choose_program(context))
            return false;
        if (apply(context, nullptr))
            return true;
    }
    while (true) {
        const std::optional<Pass> pass = choose_pass(context);
        if (context.draw.area.width == 0 || context.draw.area.height == 0 || !choose_program(context))
            return false;
        if (apply(context, pass ? &*pass : nullptr))
            return true;
    }
}

} // namespace tepui::gl
