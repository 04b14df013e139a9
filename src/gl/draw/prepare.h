#pragma once

#include "gl/command/stream.h"
#include "gl/context/context.h"
#include "gl/draw/primitives.h"
#include "gl/query/condition.h"

// The steps that bring the encoder up to date with a context.
namespace tepui::gl {

// What a draw reads besides that which is bound: its commands, and its counts.
using DrawInputs = std::span<Resource* const>;

// Clears the dirty flags, and leaves the pass open. Returns false if there is nothing to draw with, or to.
bool prepare_draw(Context& context, DrawInputs inputs);

// The same, with every error that depends on the state, for a mode that the context has.
inline bool is_prepared(Context& context, GLenum mode, DrawInputs inputs) {
    context.update(context.programs.rasterized_as, kPrimitiveModes[mode].rasterized_as, Dirty::FixedFunction);
    if ((!context.dirty.empty() || !inputs.empty()) && !prepare_draw(context, inputs))
        return false;
    if (!(context.draw.allowed_modes >> mode & 1)) [[unlikely]]
        refuse_mode(context, mode);
    return true;
}

// The same, if conditional rendering lets the draw happen. Waiting for that may submit the batch.
inline bool is_ready(Context& context, GLenum mode, DrawInputs inputs = {}) {
    const bool passes = !context.render_condition || passes_render_condition(context);
    return is_prepared(context, mode, inputs) && passes;
}

// Throws if the program and the framebuffer cannot be blended as the state says.
void check_blending(const Context& context);
hal::BlendState blend_state(const State& state, const DrawCache& cache);
void set_pipeline_state(Context& context, DirtyFlags dirty);
void set_textures(Context& context, const Executable& executable, hal::BindPoint point);
void set_shader_buffers(Context& context, const Executable& executable, hal::BindPoint point);

using CaptureBuffers = std::array<hal::CaptureBuffer, hal::kMaxCaptureBuffers>;
CaptureBuffers use_capture_buffers(Context& context);

// Client arrays, and arrays in a format that the device lacks, wait for upload_client_arrays.
void set_vertex_input(Context& context);

// Neither count is zero.
struct UsedVertices {
    uint32_t first_vertex;
    uint32_t vertex_count;
    uint32_t first_instance = 0;
    uint32_t instance_count = 1;
};
void upload_client_arrays(Context& context, const UsedVertices& used);

} // namespace tepui::gl
