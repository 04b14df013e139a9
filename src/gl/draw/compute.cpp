// Dispatches, and the barriers between the writes of shaders and what follows them.

#include "gl/buffer/buffer.h"
#include "gl/draw/prepare.h"
#include "gl/query/query.h"

namespace tepui::gl {
namespace {

constexpr hal::BindPoint kPoint = hal::BindPoint::Compute;

constexpr GLbitfield kBarriersByRegion = GL_ATOMIC_COUNTER_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT |
                                         GL_SHADER_IMAGE_ACCESS_BARRIER_BIT | GL_SHADER_STORAGE_BARRIER_BIT |
                                         GL_TEXTURE_FETCH_BARRIER_BIT | GL_UNIFORM_BARRIER_BIT;
constexpr GLbitfield kBarriers = kBarriersByRegion | GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT |
                                 GL_ELEMENT_ARRAY_BARRIER_BIT | GL_COMMAND_BARRIER_BIT |
                                 GL_PIXEL_BUFFER_BARRIER_BIT | GL_TEXTURE_UPDATE_BARRIER_BIT |
                                 GL_BUFFER_UPDATE_BARRIER_BIT | GL_TRANSFORM_FEEDBACK_BARRIER_BIT |
                                 GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT | GL_QUERY_BUFFER_BARRIER_BIT;

// `record` gives the encoder the command itself.
template <typename Record>
void dispatch(Context& context, Executable& executable, Resource* command, Record record) {
    if (!passes_render_condition(context))
        return;
    Stream& stream = context.stream;
    stream.claim(context.dirty);
    stream.end_pass();
    // A texture may need a transfer first, which takes the step that the resources so far were named for.
    for (Step step = 0; step != stream.step();) {
        step = stream.step();
        set_textures(context, executable, kPoint);
    }
    if (command)
        stream.read(*command, hal::PipelineStage::Compute);
    set_shader_buffers(context, executable, kPoint);
    stream.keep(*executable.program, executable.last_use);
    stream.encoder().bind_program(kPoint, executable.program.get());
    set_constants(context, executable, kPoint, true);
    stream.begin_dispatch();
    resume_queries(context);
    record(stream.encoder());
    stream.end_dispatch();
    stream.submit_if_full();
}

// The stream orders a step after the writes of earlier ones, so only those of the open pass are in doubt.
void order_writes(Context& context, GLbitfield barriers, GLbitfield known) {
    if (barriers != GL_ALL_BARRIER_BITS && barriers & ~known)
        invalid_value("the barriers 0x%x have unknown bits", barriers);
    context.stream.end_pass();
}

} // namespace

void api::DispatchCompute(Context& context, GLuint x, GLuint y, GLuint z) {
    Executable& executable = select_compute_executable(context);
    for (const GLuint count : {x, y, z}) {
        if (count > context.capabilities.max_workgroup_count)
            invalid_value("%u work groups pass the limit of %u", count,
                          context.capabilities.max_workgroup_count);
    }
    if (x && y && z)
        dispatch(context, executable, nullptr, [&](hal::Encoder& encoder) { encoder.dispatch({x, y, z}); });
}

void api::DispatchComputeIndirect(Context& context, GLintptr offset) {
    check_not_negative("the offset", offset);
    check_words("the offset", offset);
    Executable& executable = select_compute_executable(context);
    const hal::BufferRange command =
        range_of_commands(context, GL_DISPATCH_INDIRECT_BUFFER, offset, sizeof(hal::Extent3D));
    dispatch(context, executable, context.dispatch_indirect_buffer->storage(),
             [&](hal::Encoder& encoder) { encoder.dispatch_indirect(command); });
}

void api::MemoryBarrier(Context& context, GLbitfield barriers) {
    order_writes(context, barriers, kBarriers);
}

void api::MemoryBarrierByRegion(Context& context, GLbitfield barriers) {
    order_writes(context, barriers, kBarriersByRegion);
}

} // namespace tepui::gl
