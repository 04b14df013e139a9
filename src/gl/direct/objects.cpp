// The functions of EXT_direct_state_access on objects that have no family in dispatch/forwards.py.

#include "gl/buffer/buffer.h"
#include "gl/direct/indexed_state.h"
#include "gl/direct/selection.h"
#include "gl/state/value.h"
#include "gl/vertex/vertex_array.h"

namespace tepui::gl {
namespace {

// ARB_framebuffer_no_attachments, unlike the rest of the extension, does not take any name.
GLuint generated_framebuffer(const Context& context, GLuint name) {
    if (name != 0 && !context.framebuffers.is_reserved(name))
        invalid_value("%u is not a name from glGenFramebuffers", name);
    return name;
}

void switch_array(Context& context, GLuint name, GLenum array, void (*set)(Context&, GLenum)) {
    const VertexArraySelector selector(context, name);
    const bool is_unit = array - GL_TEXTURE0 < kMaxTextureCoords;
    const ScopedValue unit(context.client_active_unit,
                           is_unit ? array - GL_TEXTURE0 : context.client_active_unit);
    set(context, is_unit ? GL_TEXTURE_COORD_ARRAY : array);
}

} // namespace

void api::EnableVertexArrayEXT(Context& context, GLuint name, GLenum array) {
    switch_array(context, name, array, EnableClientState);
}

void api::DisableVertexArrayEXT(Context& context, GLuint name, GLenum array) {
    switch_array(context, name, array, DisableClientState);
}

void api::GetVertexArrayIntegervEXT(Context& context, GLuint array, GLenum name, GLint* value) {
    const VertexArraySelector selector(context, array);
    if (find_named_array(context, name) || named_array_parameter(context, name) ||
        name == GL_CLIENT_ACTIVE_TEXTURE || name == GL_ELEMENT_ARRAY_BUFFER_BINDING)
        return GetIntegerv(context, name, value);
    void* pointer = nullptr;
    GetPointerv(context, name, &pointer);
    store_result(value, static_cast<GLint>(reinterpret_cast<uintptr_t>(pointer)));
}

void api::GetVertexArrayPointervEXT(Context& context, GLuint array, GLenum name, void** pointer) {
    const VertexArraySelector selector(context, array);
    GetPointerv(context, name, pointer);
}

void api::GetVertexArrayIntegeri_vEXT(Context& context, GLuint array, GLuint index, GLenum name,
                                      GLint* value) {
    const VertexArraySelector selector(context, array);
    if (!with_indexed_unit(context, name, index,
                           [&] { GetVertexArrayIntegervEXT(context, array, name, value); }))
        GetVertexAttribiv(context, index, name, value);
}

void api::GetVertexArrayPointeri_vEXT(Context& context, GLuint array, GLuint index, GLenum name,
                                      void** pointer) {
    const VertexArraySelector selector(context, array);
    if (name == GL_VERTEX_ATTRIB_ARRAY_POINTER)
        GetVertexAttribPointerv(context, index, name, pointer);
    else
        GetPointerIndexedvEXT(context, name, index, pointer);
}

void api::GetFramebufferParameterivEXT(Context& context, GLuint framebuffer, GLenum name, GLint* value) {
    const FramebufferSelector selector(context, framebuffer);
    if (name - GL_DRAW_BUFFER0 >= hal::kMaxColorAttachments)
        one_of("framebuffer parameter", name, {GL_DRAW_BUFFER, GL_READ_BUFFER});
    GetIntegerv(context, name, value);
}

void api::NamedFramebufferParameteriEXT(Context& context, GLuint framebuffer, GLenum name, GLint value) {
    const FramebufferSelector selector(context, generated_framebuffer(context, framebuffer));
    FramebufferParameteri(context, GL_FRAMEBUFFER, name, value);
}

void api::GetNamedFramebufferParameterivEXT(Context& context, GLuint framebuffer, GLenum name, GLint* value) {
    const FramebufferSelector selector(context, generated_framebuffer(context, framebuffer));
    GetFramebufferParameteriv(context, GL_FRAMEBUFFER, name, value);
}

void api::GetNamedProgramivEXT(Context& context, GLuint program, GLenum target, GLenum name, GLint* value) {
    if (name == GL_PROGRAM_BINDING_ARB)
        return GetProgramivARB(context, target, name, value);
    const AssemblyProgramSelector selector(context, program, target);
    GetProgramivARB(context, target, name, value);
}

void api::NamedCopyBufferSubDataEXT(Context& context, GLuint from, GLuint to, GLintptr from_offset,
                                    GLintptr to_offset, GLsizeiptr size) {
    const BufferSelector source(context, from);
    const ScopedValue read_binding(context.copy_read_buffer, context.array_buffer);
    const BufferSelector destination(context, to);
    CopyBufferSubData(context, GL_COPY_READ_BUFFER, GL_ARRAY_BUFFER, from_offset, to_offset, size);
}

} // namespace tepui::gl
