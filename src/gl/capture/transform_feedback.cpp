#include "gl/capture/transform_feedback.h"

#include "gl/command/stream.h"
#include "gl/context/objects.h"
#include "gl/state/value.h"

#include <cstring>

namespace tepui::gl {
namespace {

TransformFeedback& named_object(const Context& context, GLuint name) {
    return name ? existing_object(context.transform_feedbacks, name, "transform feedback object")
                : *context.default_transform_feedback;
}

TransformFeedback& active_object(const Context& context) {
    if (!context.transform_feedback->is_active())
        invalid_operation("transform feedback is not active");
    return *context.transform_feedback;
}

IndexedBinding& binding_at(TransformFeedback& object, GLuint index) {
    check_index("the index", index, object.buffers.size());
    return object.buffers[index];
}

void bind_buffer(Context& context, GLuint name, GLuint index, GLuint buffer, const BindingRange* range) {
    TransformFeedback& object = named_object(context, name);
    object.check_inactive();
    if (buffer && !context.shared->buffers.find(buffer))
        invalid_value("%u is not the name of a buffer", buffer);
    IndexedBinding& binding = binding_at(object, index);
    binding =
        checked_binding(context, GL_TRANSFORM_FEEDBACK_BUFFER, context.shared->buffers.find(buffer), range);
}

// Throws if a buffer is missing.
uint64_t room_in_vertices(const TransformFeedback& object, const CaptureStrides& strides) {
    uint64_t room = UINT64_MAX;
    for (unsigned index = 0; index < strides.size(); ++index) {
        const IndexedBinding& binding = object.buffers[index];
        if (strides[index] == 0)
            continue;
        if (!binding.buffer)
            invalid_operation("no buffer is bound to index %u of GL_TRANSFORM_FEEDBACK_BUFFER", index);
        binding.buffer->check_unmapped();
        room = std::min(room, binding.buffer->range(binding.offset, binding.length()).size / strides[index]);
    }
    if (room == UINT64_MAX)
        invalid_operation("no program in use has outputs to record");
    return room;
}

void stop_capturing(Context& context) {
    context.stream.claim(context.dirty);
    context.stream.end_capture();
    context.dirty.set(Dirty::Capture);
}

} // namespace

void TransformFeedback::check_inactive() const {
    if (is_active())
        invalid_operation("transform feedback object %u is active", name);
}

bool is_capturing(const Context& context) {
    return context.transform_feedback->is_active() && !context.transform_feedback->is_paused;
}

bool is_capture_source(const Context& context, const Object& program) {
    const auto uses_it = [&](const TransformFeedback& object) { return object.program.get() == &program; };
    return uses_it(*context.default_transform_feedback) || context.transform_feedbacks.any_of(uses_it);
}

TransformFeedback* find_transform_feedback(const Context& context, GLuint name) {
    return name ? context.transform_feedbacks.find(name) : context.default_transform_feedback.get();
}

void api::GenTransformFeedbacks(Context& context, GLsizei n, GLuint* names) {
    generate_names(context.transform_feedbacks, n, names);
}

void api::CreateTransformFeedbacks(Context& context, GLsizei n, GLuint* names) {
    create_objects(context.transform_feedbacks, n, names);
}

void api::DeleteTransformFeedbacks(Context& context, GLsizei n, const GLuint* names) {
    for (GLsizei index = 0; names && index < n; ++index) {
        if (const TransformFeedback* object = context.transform_feedbacks.find(names[index]))
            object->check_inactive();
    }
    delete_objects(context.transform_feedbacks, n, names, [&](TransformFeedback& object) {
        if (context.transform_feedback.get() == &object)
            context.transform_feedback = context.default_transform_feedback;
    });
}

GLboolean api::IsTransformFeedback(Context& context, GLuint name) {
    return context.transform_feedbacks.find(name) != nullptr;
}

void api::BindTransformFeedback(Context& context, GLenum target, GLuint name) {
    one_of("target", target, {GL_TRANSFORM_FEEDBACK});
    if (is_capturing(context))
        invalid_operation("transform feedback is active and not paused");
    context.transform_feedback = name ? find_or_create(context.transform_feedbacks, name, true)
                                      : context.default_transform_feedback.get();
}

void api::BeginTransformFeedback(Context& context, GLenum mode) {
    one_of("primitive mode", mode, {GL_POINTS, GL_LINES, GL_TRIANGLES});
    TransformFeedback& object = *context.transform_feedback;
    object.check_inactive();
    const CaptureSource source = find_capture_source(context);
    object.vertices_left = room_in_vertices(object, source.strides);
    object.recording = {context.stream.buffers.allocate(sizeof(CaptureStrides)), source.strides,
                        source.streams};
    std::memset(object.recording.counters->data, 0, sizeof(CaptureStrides));
    object.program = source.program;
    object.mode = mode;
    context.dirty.set(Dirty::Capture);
}

void api::EndTransformFeedback(Context& context) {
    TransformFeedback& object = active_object(context);
    stop_capturing(context);
    object.program = nullptr;
    object.is_paused = false;
    context.stream.buffers.recycle(
        std::exchange(object.finished, std::exchange(object.recording, {})).counters);
}

void api::PauseTransformFeedback(Context& context) {
    TransformFeedback& object = active_object(context);
    if (object.is_paused)
        invalid_operation("transform feedback is already paused");
    stop_capturing(context);
    object.is_paused = true;
}

void api::ResumeTransformFeedback(Context& context) {
    TransformFeedback& object = active_object(context);
    if (!object.is_paused)
        invalid_operation("transform feedback is not paused");
    if (find_capture_source(context).program != object.program.get())
        invalid_operation("program %u, with which transform feedback began, is not in use",
                          object.program->name);
    object.is_paused = false;
    context.dirty.set(Dirty::Capture);
}

void api::TransformFeedbackBufferBase(Context& context, GLuint name, GLuint index, GLuint buffer) {
    bind_buffer(context, name, index, buffer, nullptr);
}

void api::TransformFeedbackBufferRange(Context& context, GLuint name, GLuint index, GLuint buffer,
                                       GLintptr offset, GLsizeiptr size) {
    const BindingRange range{offset, size};
    bind_buffer(context, name, index, buffer, &range);
}

void api::GetTransformFeedbackiv(Context& context, GLuint name, GLenum parameter, GLint* value) {
    const TransformFeedback& object = named_object(context, name);
    one_of("parameter", parameter, {GL_TRANSFORM_FEEDBACK_PAUSED, GL_TRANSFORM_FEEDBACK_ACTIVE});
    Value(parameter == GL_TRANSFORM_FEEDBACK_PAUSED ? object.is_paused : object.is_active()).store(value);
}

void api::GetTransformFeedbacki_v(Context& context, GLuint name, GLenum parameter, GLuint index,
                                  GLint* value) {
    const IndexedBinding& binding = binding_at(named_object(context, name), index);
    one_of("parameter", parameter, {GL_TRANSFORM_FEEDBACK_BUFFER_BINDING});
    Value(name_of(binding.buffer)).store(value);
}

void api::GetTransformFeedbacki64_v(Context& context, GLuint name, GLenum parameter, GLuint index,
                                    GLint64* value) {
    const IndexedBinding& binding = binding_at(named_object(context, name), index);
    one_of("parameter", parameter, {GL_TRANSFORM_FEEDBACK_BUFFER_START, GL_TRANSFORM_FEEDBACK_BUFFER_SIZE});
    store_result<GLint64>(value,
                          parameter == GL_TRANSFORM_FEEDBACK_BUFFER_START ? binding.offset : binding.size);
}

} // namespace tepui::gl
