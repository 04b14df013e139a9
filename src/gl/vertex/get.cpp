// Queries of generic attributes and their bindings.

#include "gl/state/get.h"

#include "gl/context/objects.h"
#include "gl/vertex/vertex_array.h"

#include <bit>

namespace tepui::gl {
namespace {

Value array_parameter(const Context& context, const VertexArray& arrays, GLuint index, GLenum name) {
    check_generic_attribute(context, index);
    const ArrayAttribute& array = arrays.attributes[index];
    switch (context.profile.knows(name) ? name : GL_NONE) {
    case GL_VERTEX_ATTRIB_ARRAY_ENABLED: return arrays.is_enabled(index);
    case GL_VERTEX_ATTRIB_ARRAY_SIZE: return array.size;
    case GL_VERTEX_ATTRIB_ARRAY_STRIDE: return array.stride;
    case GL_VERTEX_ATTRIB_ARRAY_TYPE: return array.type;
    case GL_VERTEX_ATTRIB_ARRAY_NORMALIZED: return array.reading == Reading::Normalized;
    case GL_VERTEX_ATTRIB_ARRAY_INTEGER: return array.reading == Reading::Integer;
    case GL_VERTEX_ATTRIB_ARRAY_LONG: return array.reading == Reading::Double;
    case GL_VERTEX_ATTRIB_ARRAY_DIVISOR: return arrays.bindings[array.binding].divisor;
    case GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING: return name_of(arrays.bindings[array.binding].buffer);
    case GL_VERTEX_ATTRIB_BINDING: return array.binding;
    case GL_VERTEX_ATTRIB_RELATIVE_OFFSET: return array.relative_offset;
    default: invalid_enum("attribute parameter", name);
    }
}

// A current value is read as four of `Current`, whatever it was given as.
template <typename Current>
Value generic_parameter(const Context& context, GLuint index, GLenum name) {
    if (name != GL_CURRENT_VERTEX_ATTRIB)
        return array_parameter(context, *context.vertex_array, index, name);
    check_generic_attribute(context, index);
    if (index == 0 && context.profile.is_compatibility())
        invalid_operation("attribute 0 has no current value");
    const CurrentState& current = context.state.current;
    if constexpr (std::is_same_v<Current, double>) {
        const auto [x, y] = std::bit_cast<std::array<double, 2>>(current.attributes[index]);
        const auto [z, w] = current.upper_halves[index];
        return std::array{x, y, z, w};
    } else {
        return std::bit_cast<std::array<Current, 4>>(current.attributes[index]);
    }
}

std::optional<Value> binding_parameter(const VertexArray& arrays, GLuint index, GLenum name) {
    const auto binding = [&]() -> const VertexBinding& {
        check_index("the binding", index, kMaxGenericAttributes);
        return arrays.bindings[index];
    };
    switch (name) {
    case GL_VERTEX_BINDING_BUFFER: return name_of(binding().buffer);
    case GL_VERTEX_BINDING_OFFSET: return binding().offset;
    case GL_VERTEX_BINDING_STRIDE: return binding().stride;
    case GL_VERTEX_BINDING_DIVISOR: return binding().divisor;
    default: return {};
    }
}

} // namespace

std::optional<Value> get_vertex_state(Context& context, GLenum name, GLuint index) {
    return binding_parameter(*context.vertex_array, index, name);
}

void api::GetVertexAttribiv(Context& context, GLuint index, GLenum name, GLint* values) {
    generic_parameter<float>(context, index, name).store(values);
}

void api::GetVertexAttribfv(Context& context, GLuint index, GLenum name, GLfloat* values) {
    generic_parameter<float>(context, index, name).store(values);
}

void api::GetVertexAttribdv(Context& context, GLuint index, GLenum name, GLdouble* values) {
    generic_parameter<float>(context, index, name).store(values);
}

void api::GetVertexAttribIiv(Context& context, GLuint index, GLenum name, GLint* values) {
    generic_parameter<GLint>(context, index, name).store(values);
}

void api::GetVertexAttribIuiv(Context& context, GLuint index, GLenum name, GLuint* values) {
    generic_parameter<GLuint>(context, index, name).store(values);
}

void api::GetVertexAttribLdv(Context& context, GLuint index, GLenum name, GLdouble* values) {
    generic_parameter<double>(context, index, name).store(values);
}

void api::GetVertexAttribPointerv(Context& context, GLuint index, GLenum name, void** pointer) {
    check_generic_attribute(context, index);
    one_of("attribute pointer", name, {GL_VERTEX_ATTRIB_ARRAY_POINTER});
    store_result<void*>(pointer, const_cast<uint8_t*>(context.vertex_array->attributes[index].pointer));
}

void api::GetVertexArrayiv(Context& context, GLuint name, GLenum parameter, GLint* value) {
    const VertexArray& arrays = named_vertex_array(context, name);
    one_of("vertex array parameter", parameter, {GL_ELEMENT_ARRAY_BUFFER_BINDING});
    Value(name_of(arrays.element_buffer)).store(value);
}

void api::GetVertexArrayIndexediv(Context& context, GLuint name, GLuint index, GLenum parameter,
                                  GLint* value) {
    const VertexArray& arrays = named_vertex_array(context, name);
    const std::optional<Value> of_binding = binding_parameter(arrays, index, parameter);
    (of_binding ? *of_binding : array_parameter(context, arrays, index, parameter)).store(value);
}

void api::GetVertexArrayIndexed64iv(Context& context, GLuint name, GLuint index, GLenum parameter,
                                    GLint64* value) {
    const VertexArray& arrays = named_vertex_array(context, name);
    one_of("binding parameter", parameter, {GL_VERTEX_BINDING_OFFSET});
    binding_parameter(arrays, index, parameter)->store(value);
}

} // namespace tepui::gl
