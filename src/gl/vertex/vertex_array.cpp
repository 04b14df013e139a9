// Vertex array objects, and the arrays that are given by a pointer.

#include "gl/vertex/vertex_array.h"

#include "gl/context/objects.h"

namespace tepui::gl {
namespace {

void set_pointer(Context& context, unsigned attribute, const ArrayLayout& layout, GLsizei stride,
                 const void* pointer) {
    VertexArray& arrays = bound_vertex_array(context);
    check_stride(context, stride);
    if (pointer && !context.array_buffer && arrays.name && !context.profile.is_compatibility())
        invalid_operation("a vertex array object cannot use client memory");
    arrays.point(attribute, layout, context.array_buffer.get(), stride, pointer);
    context.dirty.set(Dirty::VertexArrays);
}

void set_generic_pointer(Context& context, GLuint index, const ArrayLayout& layout, GLsizei stride,
                         const void* pointer) {
    check_generic_attribute(context, index);
    check_generic_layout(context, layout);
    set_pointer(context, index, layout, stride, pointer);
}

void set_enabled(Context& context, VertexArray& arrays, unsigned attribute, bool on) {
    context.update(arrays.enabled,
                   on ? arrays.enabled | 1u << attribute : arrays.enabled & ~(1u << attribute),
                   Dirty::VertexArrays);
}

void set_generic_enabled(Context& context, VertexArray& arrays, GLuint index, bool on) {
    check_generic_attribute(context, index);
    set_enabled(context, arrays, index, on);
}

} // namespace

VertexArrayState::VertexArrayState() {
    for (unsigned attribute = 0; attribute < kAttributeCount; ++attribute)
        attributes[attribute].binding = attribute;
    attributes[kNormalAttribute].set_layout({3, GL_FLOAT, Reading::Normalized});
    attributes[kSecondaryColorAttribute].set_layout({3, GL_FLOAT, Reading::Normalized});
    attributes[kFogCoordAttribute].set_layout({1, GL_FLOAT});
    attributes[kColorIndexAttribute].set_layout({1, GL_FLOAT});
    attributes[kEdgeFlagAttribute].set_layout({1, GL_UNSIGNED_BYTE});
}

void VertexArrayState::point(unsigned attribute, const ArrayLayout& layout, Buffer* buffer, GLsizei stride,
                             const void* pointer) {
    ArrayAttribute& array = attributes[attribute];
    array.set_layout(layout);
    array.relative_offset = 0;
    array.binding = attribute;
    array.stride = stride;
    array.pointer = static_cast<const uint8_t*>(pointer);
    VertexBinding& binding = bindings[attribute];
    if (binding.buffer.get() != buffer)
        binding.buffer = buffer;
    binding.offset = reinterpret_cast<uintptr_t>(pointer);
    binding.stride = stride ? stride : array.element_size;
    binding.is_in_client_memory = pointer && !buffer;
}

VertexArray& bound_vertex_array(Context& context) {
    if (context.vertex_array->name == 0 && context.profile.is_core())
        invalid_operation("no vertex array object is bound");
    return *context.vertex_array;
}

VertexArray& named_vertex_array(Context& context, GLuint name) {
    if (name == 0 && !context.profile.is_core())
        return *context.default_vertex_array;
    return existing_object(context.vertex_arrays, name, "vertex array");
}

void set_array(Context& context, unsigned attribute, GLint size, GLenum type, bool normalized, GLsizei stride,
               const void* pointer) {
    const ArrayLayout layout{size, type, normalized ? Reading::Normalized : Reading::Scaled};
    check_packing(layout);
    set_pointer(context, attribute, layout, stride, pointer);
}

void set_array_enabled(Context& context, unsigned attribute, bool on) {
    set_enabled(context, *context.vertex_array, attribute, on);
}

void api::CreateVertexArrays(Context& context, GLsizei n, GLuint* names) {
    create_objects(context.vertex_arrays, n, names);
}

void api::GenVertexArrays(Context& context, GLsizei n, GLuint* names) {
    generate_names(context.vertex_arrays, n, names);
}

void api::DeleteVertexArrays(Context& context, GLsizei n, const GLuint* names) {
    delete_objects(context.vertex_arrays, n, names, [&](VertexArray& array) {
        if (context.vertex_array.get() == &array)
            BindVertexArray(context, 0);
    });
}

GLboolean api::IsVertexArray(Context& context, GLuint name) {
    return context.vertex_arrays.find(name) != nullptr;
}

void api::BindVertexArray(Context& context, GLuint name) {
    VertexArray* array =
        name ? find_or_create(context.vertex_arrays, name, true) : context.default_vertex_array.get();
    context.update(context.vertex_array, array, Dirty::VertexArrays);
}

void api::VertexAttribPointer(Context& context, GLuint index, GLint size, GLenum type, GLboolean normalized,
                              GLsizei stride, const void* pointer) {
    set_generic_pointer(context, index, {size, type, normalized ? Reading::Normalized : Reading::Scaled},
                        stride, pointer);
}

void api::VertexAttribIPointer(Context& context, GLuint index, GLint size, GLenum type, GLsizei stride,
                               const void* pointer) {
    set_generic_pointer(context, index, {size, type, Reading::Integer}, stride, pointer);
}

void api::VertexAttribLPointer(Context& context, GLuint index, GLint size, GLenum type, GLsizei stride,
                               const void* pointer) {
    set_generic_pointer(context, index, {size, type, Reading::Double}, stride, pointer);
}

void api::VertexAttribDivisor(Context& context, GLuint index, GLuint divisor) {
    check_generic_attribute(context, index);
    VertexArray& arrays = bound_vertex_array(context);
    context.update(arrays.attributes[index].binding, index, Dirty::VertexArrays);
    context.update(arrays.bindings[index].divisor, divisor, Dirty::VertexArrays);
}

void api::EnableVertexAttribArray(Context& context, GLuint index) {
    set_generic_enabled(context, *context.vertex_array, index, true);
}

void api::DisableVertexAttribArray(Context& context, GLuint index) {
    set_generic_enabled(context, *context.vertex_array, index, false);
}

void api::EnableVertexArrayAttrib(Context& context, GLuint name, GLuint index) {
    set_generic_enabled(context, named_vertex_array(context, name), index, true);
}

void api::DisableVertexArrayAttrib(Context& context, GLuint name, GLuint index) {
    set_generic_enabled(context, named_vertex_array(context, name), index, false);
}

void api::VertexArrayElementBuffer(Context& context, GLuint name, GLuint buffer) {
    VertexArray& arrays = named_vertex_array(context, name);
    context.update(arrays.element_buffer, buffer ? &named_buffer(context, buffer) : nullptr,
                   Dirty::VertexArrays);
}

} // namespace tepui::gl
