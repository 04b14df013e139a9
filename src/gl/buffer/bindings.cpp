// The names of buffers, and the points that they are bound to.

#include "gl/capture/transform_feedback.h"
#include "gl/context/objects.h"
#include "gl/state/get.h"
#include "gl/vertex/vertex_array.h"

namespace tepui::gl {
namespace {

struct Target {
    GLenum token;
    GLenum query;
    Ref<Buffer> ContextBuffers::*binding;
};

// GL_ELEMENT_ARRAY_BUFFER belongs to the vertex array.
constexpr Target kTargets[] = {
    {GL_ARRAY_BUFFER, GL_ARRAY_BUFFER_BINDING, &Context::array_buffer},
    {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING, &Context::uniform_buffer},
    {GL_PIXEL_PACK_BUFFER, GL_PIXEL_PACK_BUFFER_BINDING, &Context::pack_buffer},
    {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING, &Context::unpack_buffer},
    {GL_COPY_READ_BUFFER, GL_COPY_READ_BUFFER_BINDING, &Context::copy_read_buffer},
    {GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER_BINDING, &Context::copy_write_buffer},
    {GL_TEXTURE_BUFFER, GL_TEXTURE_BUFFER_BINDING, &Context::texture_buffer},
    {GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING, &Context::storage_buffer},
    {GL_ATOMIC_COUNTER_BUFFER, GL_ATOMIC_COUNTER_BUFFER_BINDING, &Context::counter_buffer},
    {GL_TRANSFORM_FEEDBACK_BUFFER, GL_TRANSFORM_FEEDBACK_BUFFER_BINDING, &Context::capture_buffer},
    {GL_DRAW_INDIRECT_BUFFER, GL_DRAW_INDIRECT_BUFFER_BINDING, &Context::draw_indirect_buffer},
    {GL_DISPATCH_INDIRECT_BUFFER, GL_DISPATCH_INDIRECT_BUFFER_BINDING, &Context::dispatch_indirect_buffer},
    {GL_PARAMETER_BUFFER, GL_PARAMETER_BUFFER_BINDING, &Context::parameter_buffer},
    {GL_QUERY_BUFFER, GL_QUERY_BUFFER_BINDING, &Context::query_buffer},
    {GL_EXTERNAL_VIRTUAL_MEMORY_BUFFER_AMD, GL_NONE, &Context::pinned_buffer},
};

struct IndexedTarget {
    GLenum token, binding, start, size;
};

#define INDEXED_TARGET(name)                                                                                 \
    { name, name##_BINDING, name##_START, name##_SIZE }
constexpr IndexedTarget kIndexedTargets[] = {
    INDEXED_TARGET(GL_UNIFORM_BUFFER),
    INDEXED_TARGET(GL_SHADER_STORAGE_BUFFER),
    INDEXED_TARGET(GL_ATOMIC_COUNTER_BUFFER),
    INDEXED_TARGET(GL_TRANSFORM_FEEDBACK_BUFFER),
};

Ref<Buffer>& binding(Context& context, GLenum target) {
    if (target == GL_ELEMENT_ARRAY_BUFFER)
        return context.vertex_array->element_buffer;
    for (const Target& row : kTargets) {
        if (row.token == target && context.profile.knows(target))
            return context.*row.binding;
    }
    invalid_enum("buffer target", target);
}

std::span<IndexedBinding> indexed_bindings(Context& context, GLenum target) {
    switch (target) {
    case GL_UNIFORM_BUFFER: return context.uniform_buffers;
    case GL_SHADER_STORAGE_BUFFER: return context.storage_buffers;
    case GL_ATOMIC_COUNTER_BUFFER: return context.counter_buffers;
    case GL_TRANSFORM_FEEDBACK_BUFFER: return context.transform_feedback->buffers;
    default: return {};
    }
}

std::span<IndexedBinding> bindings_to_change(Context& context, GLenum target) {
    const std::span<IndexedBinding> bindings = indexed_bindings(context, target);
    if (bindings.empty() || !context.profile.knows(target))
        invalid_enum("indexed buffer target", target);
    if (target == GL_TRANSFORM_FEEDBACK_BUFFER)
        context.transform_feedback->check_inactive();
    return bindings;
}

void bind_indexed(Context& context, GLenum target, GLuint index, GLuint name, const BindingRange* range) {
    const std::span<IndexedBinding> bindings = bindings_to_change(context, target);
    check_index("the index", index, bindings.size());
    Buffer* buffer = buffer_to_bind(context, name);
    bindings[index] = checked_binding(context, target, buffer, range);
    if (Ref<Buffer>& general = binding(context, target); general.get() != buffer)
        general = buffer;
    context.dirty.set(Dirty::ShaderBuffers);
}

void bind_several(Context& context, GLenum target, GLuint first, GLsizei count, const GLuint* names,
                  const GLintptr* offsets, const GLsizeiptr* sizes) {
    const std::span<IndexedBinding> bindings = bindings_to_change(context, target);
    context.dirty.set(Dirty::ShaderBuffers);
    bind_each(context, first, count, bindings.size(), [&](GLsizei index) {
        Buffer* buffer = names && names[index] ? &named_buffer(context, names[index]) : nullptr;
        const bool has_range = buffer && offsets && sizes;
        const BindingRange range = has_range ? BindingRange{offsets[index], sizes[index]} : BindingRange{};
        bindings[first + index] = checked_binding(context, target, buffer, has_range ? &range : nullptr);
    });
}

void unbind(Context& context, Buffer& buffer) {
    const auto drop = [&](Ref<Buffer>& bound) {
        if (bound.get() == &buffer)
            bound = nullptr;
    };
    for (const Target& target : kTargets)
        drop(context.*target.binding);
    drop(context.vertex_array->element_buffer);
    for (VertexBinding& vertices : context.vertex_array->bindings)
        drop(vertices.buffer);
    for (const IndexedTarget& target : kIndexedTargets) {
        for (IndexedBinding& indexed : indexed_bindings(context, target.token)) {
            if (indexed.buffer.get() == &buffer)
                indexed = {};
        }
    }
    buffer.mapping = {};
    context.dirty |= kUsersOfBuffers;
}

} // namespace

Buffer& bound_buffer(Context& context, GLenum target) {
    Buffer* buffer = binding(context, target).get();
    if (!buffer)
        invalid_operation("no buffer is bound to %s", token_name(target).c_str());
    return *buffer;
}

void check_words(const char* what, uint64_t value) {
    if (value % kWordBytes)
        invalid_value("%s is %ju, which is not a multiple of %u", what, value, kWordBytes);
}

hal::BufferRange range_of_commands(Context& context, GLenum target, uint64_t offset, uint64_t size) {
    const Buffer& buffer = bound_buffer(context, target);
    buffer.check_unmapped();
    const hal::BufferRange range = buffer.range(offset, size);
    if (range.size < size)
        invalid_operation("%ju bytes at %ju do not fit buffer %u, which has %ju", size, offset, buffer.name,
                          buffer.size());
    return range;
}

Buffer& named_buffer(Context& context, GLuint name) {
    return existing_object(context.shared->buffers, name, "buffer");
}

Buffer* buffer_to_bind(Context& context, GLuint name) {
    return name ? find_or_create(context.shared->buffers, name, context.profile.is_core()) : nullptr;
}

IndexedBinding checked_binding(const Context& context, GLenum target, Buffer* buffer,
                               const BindingRange* range) {
    if (!buffer || !range)
        return {buffer};
    const auto [offset, size] = *range;
    check_not_negative("the offset", offset);
    if (size <= 0)
        invalid_value("the size is %jd, and must be above zero", size);
    const bool holds_words = target == GL_ATOMIC_COUNTER_BUFFER || target == GL_TRANSFORM_FEEDBACK_BUFFER;
    const uint32_t alignment = holds_words ? kWordBytes : context.capabilities.buffer_alignment;
    if (offset % alignment)
        invalid_value("the offset %jd is not a multiple of %u", offset, alignment);
    if (target == GL_TRANSFORM_FEEDBACK_BUFFER)
        check_words("the size", size);
    return {buffer, offset, size};
}

std::optional<Value> get_buffer_state(Context& context, GLenum name) {
    constexpr GLint kMapAlignment = 64;
    for (const Target& target : kTargets) {
        if (name == target.query && name != GL_NONE)
            return name_of(context.*target.binding);
    }
    switch (name) {
    case GL_ELEMENT_ARRAY_BUFFER_BINDING: return name_of(context.vertex_array->element_buffer);
    case GL_VERTEX_ARRAY_BINDING: return name_of(context.vertex_array);
    case GL_TRANSFORM_FEEDBACK_BINDING: return name_of(context.transform_feedback);
    case GL_TRANSFORM_FEEDBACK_ACTIVE: return context.transform_feedback->is_active();
    case GL_TRANSFORM_FEEDBACK_PAUSED: return context.transform_feedback->is_paused;
    case GL_MAX_TRANSFORM_FEEDBACK_BUFFERS: return hal::kMaxCaptureBuffers;
    case GL_MAX_UNIFORM_BUFFER_BINDINGS: return kMaxUniformBuffers;
    case GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS: return kMaxStorageBuffers;
    case GL_MAX_ATOMIC_COUNTER_BUFFER_BINDINGS: return kMaxCounterBuffers;
    case GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT:
    case GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT: return context.capabilities.buffer_alignment;
    case GL_MIN_MAP_BUFFER_ALIGNMENT: return kMapAlignment;
    default: return {};
    }
}

std::optional<Value> get_buffer_state(Context& context, GLenum name, GLuint index) {
    for (const IndexedTarget& target : kIndexedTargets) {
        if (name != target.binding && name != target.start && name != target.size)
            continue;
        const std::span<IndexedBinding> bindings = indexed_bindings(context, target.token);
        check_index("the index", index, bindings.size());
        const auto& [buffer, offset, size] = bindings[index];
        return name == target.binding ? name_of(buffer) : name == target.start ? offset : size;
    }
    return {};
}

void api::GenBuffers(Context& context, GLsizei n, GLuint* names) {
    generate_names(context.shared->buffers, n, names);
}

void api::CreateBuffers(Context& context, GLsizei n, GLuint* names) {
    create_objects(context.shared->buffers, n, names);
}

void api::DeleteBuffers(Context& context, GLsizei n, const GLuint* names) {
    delete_objects(context.shared->buffers, n, names, [&](Buffer& buffer) { unbind(context, buffer); });
}

GLboolean api::IsBuffer(Context& context, GLuint name) {
    return context.shared->buffers.find(name) != nullptr;
}

void api::BindBuffer(Context& context, GLenum target, GLuint name) {
    Ref<Buffer>& bound = binding(context, target);
    Buffer* buffer = buffer_to_bind(context, name);
    if (bound.get() == buffer)
        return;
    bound = buffer;
    if (target == GL_ELEMENT_ARRAY_BUFFER)
        context.dirty.set(Dirty::VertexArrays);
}

void api::BindBufferBase(Context& context, GLenum target, GLuint index, GLuint name) {
    bind_indexed(context, target, index, name, nullptr);
}

void api::BindBufferRange(Context& context, GLenum target, GLuint index, GLuint name, GLintptr offset,
                          GLsizeiptr size) {
    const BindingRange range{offset, size};
    bind_indexed(context, target, index, name, &range);
}

void api::BindBufferOffsetEXT(Context& context, GLenum target, GLuint index, GLuint name, GLintptr offset) {
    one_of("target", target, {GL_TRANSFORM_FEEDBACK_BUFFER});
    BindBufferRange(context, target, index, name, offset, kWordBytes);
    context.transform_feedback->buffers[index].size = 0;
}

void api::BindBuffersBase(Context& context, GLenum target, GLuint first, GLsizei count, const GLuint* names) {
    bind_several(context, target, first, count, names, nullptr, nullptr);
}

void api::BindBuffersRange(Context& context, GLenum target, GLuint first, GLsizei count, const GLuint* names,
                           const GLintptr* offsets, const GLsizeiptr* sizes) {
    bind_several(context, target, first, count, names, offsets, sizes);
}

} // namespace tepui::gl
