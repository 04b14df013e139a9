#include "gl/vertex/vertex_array.h"

#include "gl/context/objects.h"
#include "gl/pixel/client_format.h"
#include "gl/state/value.h"

namespace tepui::gl {
namespace {

bool is_attribute_type(const Profile& profile, GLenum type) {
    switch (type) {
    case GL_BYTE:
    case GL_UNSIGNED_BYTE:
    case GL_SHORT:
    case GL_UNSIGNED_SHORT:
    case GL_FLOAT: return true;
    case GL_INT:
    case GL_UNSIGNED_INT:
    case GL_DOUBLE: return !profile.is_es();
    case GL_FIXED:
    case GL_HALF_FLOAT:
    case GL_HALF_FLOAT_OES: return profile.knows(type);
    default: return false;
    }
}

void check_generic(GLuint index) {
    check_index("the attribute", index, kMaxGenericAttributes);
}

Value generic_parameter(Context& context, GLuint index, GLenum name) {
    check_generic(index);
    const ArrayAttribute& array = context.vertex_array->attributes[index];
    switch (context.profile.knows(name) ? name : GL_NONE) {
    case GL_VERTEX_ATTRIB_ARRAY_ENABLED: return context.vertex_array->is_enabled(index);
    case GL_VERTEX_ATTRIB_ARRAY_SIZE: return array.size;
    case GL_VERTEX_ATTRIB_ARRAY_STRIDE: return array.stride;
    case GL_VERTEX_ATTRIB_ARRAY_TYPE: return array.type;
    case GL_VERTEX_ATTRIB_ARRAY_NORMALIZED: return array.normalized;
    case GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING: return name_of(array.buffer);
    case GL_CURRENT_VERTEX_ATTRIB:
        if (index == 0 && context.profile.is_compatibility())
            invalid_operation("attribute 0 has no current value");
        return context.state.current.attributes[index];
    default: invalid_enum("attribute parameter", name);
    }
}

void set_layout(ArrayAttribute& array, GLint size, GLenum type, bool normalized) {
    array.size = size;
    array.type = type;
    array.normalized = normalized;
    array.format = size == GL_BGRA ? Format::B8G8R8A8_UNORM : array_format(type, size, normalized);
    array.element_size = describe(array.format).block_bytes;
}

} // namespace

VertexArrayState::VertexArrayState() {
    set_layout(attributes[kNormalAttribute], 3, GL_FLOAT, true);
    set_layout(attributes[kSecondaryColorAttribute], 3, GL_FLOAT, true);
    set_layout(attributes[kFogCoordAttribute], 1, GL_FLOAT, false);
    set_layout(attributes[kColorIndexAttribute], 1, GL_FLOAT, false);
    set_layout(attributes[kEdgeFlagAttribute], 1, GL_UNSIGNED_BYTE, false);
}

void set_array(Context& context, unsigned attribute, GLint size, GLenum type, bool normalized, GLsizei stride,
               const void* pointer) {
    check_not_negative("the stride", stride);
    if (size == GL_BGRA && (type != GL_UNSIGNED_BYTE || !normalized))
        invalid_operation("GL_BGRA is only for normalized unsigned bytes");
    if (pointer && !context.array_buffer && context.vertex_array->name && context.profile.is_es())
        invalid_operation("a vertex array object cannot use client memory");
    ArrayAttribute& array = context.vertex_array->attributes[attribute];
    if (array.size != size || array.type != type || array.normalized != normalized)
        set_layout(array, size, type, normalized);
    if (array.buffer != context.array_buffer)
        array.buffer = context.array_buffer;
    array.stride = stride;
    array.pointer = static_cast<const uint8_t*>(pointer);
    array.is_orphaned = false;
    context.dirty.set(Dirty::VertexArrays);
}

void set_array_enabled(Context& context, unsigned attribute, bool on) {
    uint32_t& enabled = context.vertex_array->enabled;
    context.update(enabled, on ? enabled | 1u << attribute : enabled & ~(1u << attribute),
                   Dirty::VertexArrays);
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
    check_generic(index);
    if ((size < 1 || size > 4) && !(size == GL_BGRA && context.profile.has(Ext::ARB_vertex_array_bgra)))
        invalid_value("the size is %d, and must be 1 to 4", size);
    if (!is_attribute_type(context.profile, type))
        invalid_enum("attribute type", type);
    set_array(context, index, size, type, normalized, stride, pointer);
}

void api::EnableVertexAttribArray(Context& context, GLuint index) {
    check_generic(index);
    set_array_enabled(context, index, true);
}

void api::DisableVertexAttribArray(Context& context, GLuint index) {
    check_generic(index);
    set_array_enabled(context, index, false);
}

void api::GetVertexAttribiv(Context& context, GLuint index, GLenum name, GLint* values) {
    generic_parameter(context, index, name).store(values);
}

void api::GetVertexAttribfv(Context& context, GLuint index, GLenum name, GLfloat* values) {
    generic_parameter(context, index, name).store(values);
}

void api::GetVertexAttribdv(Context& context, GLuint index, GLenum name, GLdouble* values) {
    generic_parameter(context, index, name).store(values);
}

void api::GetVertexAttribPointerv(Context& context, GLuint index, GLenum name, void** pointer) {
    check_generic(index);
    one_of("attribute pointer", name, {GL_VERTEX_ATTRIB_ARRAY_POINTER});
    store_result<void*>(pointer, const_cast<uint8_t*>(context.vertex_array->attributes[index].pointer));
}

} // namespace tepui::gl
