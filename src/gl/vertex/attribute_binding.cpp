// Arrays whose format and buffer are given apart.

#include "gl/context/objects.h"
#include "gl/vertex/vertex_array.h"

namespace tepui::gl {
namespace {

constexpr GLsizei kInitialStride = 16;

VertexArray& edited_vertex_array(Context& context) {
    if (context.vertex_array->name == 0 && context.profile.is_es())
        invalid_operation("no vertex array object is bound");
    return bound_vertex_array(context);
}

VertexBinding& binding_at(VertexArray& arrays, GLuint index) {
    check_index("the binding", index, kMaxGenericAttributes);
    return arrays.bindings[index];
}

void set_format(Context& context, VertexArray& arrays, GLuint index, const ArrayLayout& layout,
                GLuint offset) {
    check_generic_attribute(context, index);
    check_generic_layout(context, layout);
    check_index("the relative offset", offset, kMaxRelativeOffset + 1);
    arrays.attributes[index].set_layout(layout);
    arrays.attributes[index].relative_offset = offset;
    context.dirty.set(Dirty::VertexArrays);
}

void set_binding(Context& context, VertexArray& arrays, GLuint index, GLuint binding) {
    check_generic_attribute(context, index);
    binding_at(arrays, binding);
    context.update(arrays.attributes[index].binding, binding, Dirty::VertexArrays);
}

void set_divisor(Context& context, VertexArray& arrays, GLuint binding, GLuint divisor) {
    context.update(binding_at(arrays, binding).divisor, divisor, Dirty::VertexArrays);
}

void bind(Context& context, VertexBinding& binding, Buffer* buffer, GLintptr offset, GLsizei stride) {
    check_not_negative("the offset", offset);
    check_stride(context, stride);
    binding = {buffer, static_cast<uintptr_t>(offset), static_cast<uint32_t>(stride), binding.divisor};
    context.dirty.set(Dirty::VertexArrays);
}

void bind_buffer(Context& context, VertexArray& arrays, GLuint index, GLuint buffer, GLintptr offset,
                 GLsizei stride) {
    VertexBinding& binding = binding_at(arrays, index);
    const bool must_be_generated = !context.profile.is_compatibility();
    bind(context, binding,
         buffer ? find_or_create(context.shared->buffers, buffer, must_be_generated) : nullptr, offset,
         stride);
}

void bind_buffers(Context& context, VertexArray& arrays, GLuint first, GLsizei count, const GLuint* buffers,
                  const GLintptr* offsets, const GLsizei* strides) {
    bind_each(context, first, count, kMaxGenericAttributes, [&](GLsizei index) {
        VertexBinding& binding = arrays.bindings[first + index];
        if (!buffers)
            return bind(context, binding, nullptr, 0, kInitialStride);
        Buffer* buffer = buffers[index] ? &named_buffer(context, buffers[index]) : nullptr;
        bind(context, binding, buffer, offsets[index], strides[index]);
    });
}

} // namespace

void api::VertexAttribFormat(Context& context, GLuint index, GLint size, GLenum type, GLboolean normalized,
                             GLuint offset) {
    set_format(context, edited_vertex_array(context), index,
               {size, type, normalized ? Reading::Normalized : Reading::Scaled}, offset);
}

void api::VertexArrayAttribFormat(Context& context, GLuint name, GLuint index, GLint size, GLenum type,
                                  GLboolean normalized, GLuint offset) {
    set_format(context, named_vertex_array(context, name), index,
               {size, type, normalized ? Reading::Normalized : Reading::Scaled}, offset);
}

void api::VertexAttribIFormat(Context& context, GLuint index, GLint size, GLenum type, GLuint offset) {
    set_format(context, edited_vertex_array(context), index, {size, type, Reading::Integer}, offset);
}

void api::VertexArrayAttribIFormat(Context& context, GLuint name, GLuint index, GLint size, GLenum type,
                                   GLuint offset) {
    set_format(context, named_vertex_array(context, name), index, {size, type, Reading::Integer}, offset);
}

void api::VertexAttribLFormat(Context& context, GLuint index, GLint size, GLenum type, GLuint offset) {
    set_format(context, edited_vertex_array(context), index, {size, type, Reading::Double}, offset);
}

void api::VertexArrayAttribLFormat(Context& context, GLuint name, GLuint index, GLint size, GLenum type,
                                   GLuint offset) {
    set_format(context, named_vertex_array(context, name), index, {size, type, Reading::Double}, offset);
}

void api::VertexAttribBinding(Context& context, GLuint index, GLuint binding) {
    set_binding(context, edited_vertex_array(context), index, binding);
}

void api::VertexArrayAttribBinding(Context& context, GLuint name, GLuint index, GLuint binding) {
    set_binding(context, named_vertex_array(context, name), index, binding);
}

void api::VertexBindingDivisor(Context& context, GLuint binding, GLuint divisor) {
    set_divisor(context, edited_vertex_array(context), binding, divisor);
}

void api::VertexArrayBindingDivisor(Context& context, GLuint name, GLuint binding, GLuint divisor) {
    set_divisor(context, named_vertex_array(context, name), binding, divisor);
}

void api::BindVertexBuffer(Context& context, GLuint binding, GLuint buffer, GLintptr offset, GLsizei stride) {
    bind_buffer(context, edited_vertex_array(context), binding, buffer, offset, stride);
}

void api::VertexArrayVertexBuffer(Context& context, GLuint name, GLuint binding, GLuint buffer,
                                  GLintptr offset, GLsizei stride) {
    bind_buffer(context, named_vertex_array(context, name), binding, buffer, offset, stride);
}

void api::BindVertexBuffers(Context& context, GLuint first, GLsizei count, const GLuint* buffers,
                            const GLintptr* offsets, const GLsizei* strides) {
    bind_buffers(context, edited_vertex_array(context), first, count, buffers, offsets, strides);
}

void api::VertexArrayVertexBuffers(Context& context, GLuint name, GLuint first, GLsizei count,
                                   const GLuint* buffers, const GLintptr* offsets, const GLsizei* strides) {
    bind_buffers(context, named_vertex_array(context, name), first, count, buffers, offsets, strides);
}

} // namespace tepui::gl
