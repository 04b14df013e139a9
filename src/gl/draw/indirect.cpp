// The draws whose arguments the device reads from a buffer.

#include "gl/capture/transform_feedback.h"
#include "gl/draw/draw.h"
#include "gl/vertex/vertex_array.h"
#include "util/bits.h"

#include <cstring>

namespace tepui::gl {
namespace {

struct ArraysCommand {
    uint32_t count, instance_count, first, base_instance;
};

struct ElementsCommand {
    uint32_t count, instance_count, first;
    int32_t base_vertex;
    uint32_t base_instance;
};

struct IndirectCall {
    GLenum mode;
    std::optional<GLenum> index_type;
    const void* commands; // an offset, if there is a buffer
    GLsizei count = 1;
    GLsizei stride = 0;
    std::optional<GLintptr> count_offset;

    uint64_t command_size() const { return index_type ? sizeof(ElementsCommand) : sizeof(ArraysCommand); }
    uint64_t pitch() const { return stride ? stride : command_size(); }
    uint64_t offset() const { return reinterpret_cast<uintptr_t>(commands); }
};

void check_es_state(const Context& context) {
    const VertexArray& arrays = *context.vertex_array;
    if (arrays.name == 0)
        invalid_operation("no vertex array object is bound");
    for (const unsigned attribute : SetBits(arrays.enabled)) {
        if (!arrays.source(attribute).buffer)
            invalid_operation("attribute %u is enabled, and has no buffer", attribute);
    }
    if (has_limited_capture(context))
        invalid_operation("transform feedback cannot record an indirect draw");
}

void check_call(Context& context, const IndirectCall& call) {
    check_primitive_mode(context, call.mode);
    if (call.index_type)
        index_size_of(*call.index_type);
    check_not_negative("the number of draws", call.count);
    check_not_negative("the stride", call.stride);
    check_words("the stride", call.stride);
    check_words("the offset of the commands", call.offset());
    check_words("the offset of the count", call.count_offset.value_or(0));
    if (context.profile.is_es())
        check_es_state(context);
    if (call.index_type)
        bound_buffer(context, GL_ELEMENT_ARRAY_BUFFER);
}

template <typename T>
T load(const uint8_t* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof(T));
    return value;
}

DrawCall read_command(const IndirectCall& call, const uint8_t* bytes) {
    if (!call.index_type) {
        const auto [count, instance_count, first, base_instance] = load<ArraysCommand>(bytes);
        return {call.mode, first, count, GL_NONE, nullptr, 0, instance_count, base_instance};
    }
    const auto [count, instance_count, first, base_vertex, base_instance] = load<ElementsCommand>(bytes);
    const auto* indices = reinterpret_cast<const void*>(uintptr_t{first} * index_size_of(*call.index_type));
    return {call.mode, 0, count, *call.index_type, indices, base_vertex, instance_count, base_instance};
}

bool needs_host(const Context& context, GLenum mode, GLenum index_type) {
    return context.draw.client_attributes || needs_pieces(context, mode) ||
           needs_list(context, mode, index_type);
}

// For that, and for commands in client memory.
void draw_on_host(Context& context, const IndirectCall& call) {
    uint32_t count = call.count;
    if (call.count_offset)
        count = std::min(count,
                         load<uint32_t>(context.parameter_buffer->read(context.stream) + *call.count_offset));
    for (uint32_t index = 0; index < count; ++index) {
        Buffer* buffer = context.draw_indirect_buffer.get();
        const uint8_t* commands = buffer ? buffer->read(context.stream) + call.offset()
                                         : static_cast<const uint8_t*>(call.commands);
        DrawCall one = read_command(call, commands + index * call.pitch());
        one.draw_index = index;
        draw(context, one);
    }
}

void draw_indirect(Context& context, const IndirectCall& call) {
    check_call(context, call);
    if (!context.draw_indirect_buffer && call.commands && context.profile.is_compatibility() &&
        !call.count_offset)
        return draw_on_host(context, call);
    const uint64_t size = call.count ? (call.count - 1) * call.pitch() + call.command_size() : 0;
    const hal::IndirectDraw draw{
        .topology = kPrimitiveModes[call.mode].topology,
        .indexed = call.index_type.has_value(),
        .commands = range_of_commands(context, GL_DRAW_INDIRECT_BUFFER, call.offset(), size),
        .count = static_cast<uint32_t>(call.count),
        .stride = static_cast<uint32_t>(call.pitch()),
        .count_word = call.count_offset
                          ? range_of_commands(context, GL_PARAMETER_BUFFER, *call.count_offset, kWordBytes)
                          : hal::BufferRange{},
    };
    Resource* const inputs[] = {context.draw_indirect_buffer->storage(),
                                call.count_offset ? context.parameter_buffer->storage() : nullptr};
    if (!is_ready(context, call.mode, inputs) || call.count == 0)
        return;
    if (needs_host(context, call.mode, call.index_type.value_or(GL_NONE)))
        return draw_on_host(context, call);
    if (call.index_type)
        set_index_buffer(context, context.vertex_array->element_buffer->range(),
                         index_size_of(*call.index_type));
    context.stream.encoder().draw_indirect(draw);
    context.stream.submit_if_full();
}

const Recording& finished_recording(const Context& context, GLuint name) {
    const TransformFeedback* object = find_transform_feedback(context, name);
    if (!object)
        invalid_value("%u is not the name of a transform feedback object", name);
    return object->finished;
}

} // namespace

void api::DrawArraysIndirect(Context& context, GLenum mode, const void* command) {
    draw_indirect(context, {mode, {}, command});
}

void api::DrawElementsIndirect(Context& context, GLenum mode, GLenum type, const void* command) {
    draw_indirect(context, {mode, type, command});
}

void api::MultiDrawArraysIndirect(Context& context, GLenum mode, const void* commands, GLsizei count,
                                  GLsizei stride) {
    draw_indirect(context, {mode, {}, commands, count, stride});
}

void api::MultiDrawElementsIndirect(Context& context, GLenum mode, GLenum type, const void* commands,
                                    GLsizei count, GLsizei stride) {
    draw_indirect(context, {mode, type, commands, count, stride});
}

void api::MultiDrawArraysIndirectCount(Context& context, GLenum mode, const void* commands,
                                       GLintptr count_offset, GLsizei max_count, GLsizei stride) {
    draw_indirect(context, {mode, {}, commands, max_count, stride, count_offset});
}

void api::MultiDrawElementsIndirectCount(Context& context, GLenum mode, GLenum type, const void* commands,
                                         GLintptr count_offset, GLsizei max_count, GLsizei stride) {
    draw_indirect(context, {mode, type, commands, max_count, stride, count_offset});
}

void api::DrawTransformFeedbackStreamInstanced(Context& context, GLenum mode, GLuint name, GLuint stream,
                                               GLsizei instance_count) {
    check_primitive_mode(context, mode);
    const Recording& recording = finished_recording(context, name);
    check_index("the stream", stream, hal::kMaxStreams);
    check_not_negative("the number of instances", instance_count);
    if (!recording.counters)
        invalid_operation("transform feedback object %u has never ended a recording", name);
    unsigned buffer = 0;
    while (buffer < recording.strides.size() &&
           !(recording.strides[buffer] && recording.streams[buffer] == stream))
        ++buffer;
    Resource* const inputs[] = {recording.counters.get()};
    if (!is_ready(context, mode, inputs) || instance_count == 0 || buffer == recording.strides.size())
        return;
    const hal::CapturedDraw captured{.topology = kPrimitiveModes[mode].topology,
                                     .counter = recording.counter(buffer),
                                     .stride = recording.strides[buffer],
                                     .instance_count = static_cast<uint32_t>(instance_count)};
    if (needs_host(context, mode, GL_NONE)) {
        context.stream.wait(recording.counters->usage.last_write);
        const uint32_t count =
            load<uint32_t>(recording.counters->data + captured.counter.offset) / captured.stride;
        return draw(context, {.mode = mode, .count = count, .instance_count = captured.instance_count});
    }
    context.stream.encoder().draw_captured(captured);
    context.stream.submit_if_full();
}

void api::DrawTransformFeedbackStream(Context& context, GLenum mode, GLuint name, GLuint stream) {
    DrawTransformFeedbackStreamInstanced(context, mode, name, stream, 1);
}

void api::DrawTransformFeedbackInstanced(Context& context, GLenum mode, GLuint name, GLsizei instance_count) {
    DrawTransformFeedbackStreamInstanced(context, mode, name, 0, instance_count);
}

void api::DrawTransformFeedback(Context& context, GLenum mode, GLuint name) {
    DrawTransformFeedbackStreamInstanced(context, mode, name, 0, 1);
}

} // namespace tepui::gl
