// The queries of shader and program objects, other than those of their variables.

#include "gl/context/context.h"
#include "gl/program/objects.h"

#include <algorithm>

namespace tepui::gl {

namespace {

// With its terminator, or 0 if it is empty.
GLint stored_length(std::string_view text) {
    return text.empty() ? 0 : text.size() + 1;
}

std::string joined_source(const Shader& shader) {
    std::string text;
    for (const std::string& string : shader.source)
        text += string;
    return text;
}

GLint shader_parameter(const Shader& shader, GLenum pname) {
    switch (pname) {
    case GL_SHADER_TYPE: return shader.type;
    case GL_DELETE_STATUS: return shader.delete_pending;
    case GL_COMPILE_STATUS: return static_cast<bool>(shader.compiled);
    case GL_INFO_LOG_LENGTH: return stored_length(shader.log);
    case GL_SHADER_SOURCE_LENGTH: return shader.source.empty() ? 0 : joined_source(shader).size() + 1;
    default: invalid_enum("pname", pname);
    }
}

GLint longest_name(std::span<const ActiveVariable> variables) {
    GLint longest = 0;
    for (const ActiveVariable& variable : variables)
        longest = std::max(longest, stored_length(variable.name));
    return longest;
}

GLint program_parameter(const Program& program, GLenum pname) {
    switch (pname) {
    case GL_DELETE_STATUS: return program.delete_pending;
    case GL_LINK_STATUS: return program.link_status;
    case GL_VALIDATE_STATUS: return program.validate_status;
    case GL_INFO_LOG_LENGTH: return stored_length(program.log);
    case GL_ATTACHED_SHADERS: return program.shaders.size();
    case GL_ACTIVE_ATTRIBUTES: return program.active_attributes().size();
    case GL_ACTIVE_ATTRIBUTE_MAX_LENGTH: return longest_name(program.active_attributes());
    case GL_ACTIVE_UNIFORMS: return program.active_uniforms().size();
    case GL_ACTIVE_UNIFORM_MAX_LENGTH: return longest_name(program.active_uniforms());
    default: invalid_enum("pname", pname);
    }
}

GLint object_parameter(const GlslObject& object, GLenum pname) {
    const bool is_shader = object.kind == GlslObject::Kind::Shader;
    if (pname == GL_OBJECT_TYPE_ARB)
        return is_shader ? GL_SHADER_OBJECT_ARB : GL_PROGRAM_OBJECT_ARB;
    return is_shader ? shader_parameter(static_cast<const Shader&>(object), pname)
                     : program_parameter(static_cast<const Program&>(object), pname);
}

} // namespace

void api::GetShaderiv(Context& context, GLuint shader, GLenum pname, GLint* value) {
    *value = shader_parameter(get_shader(context, shader), pname);
}

void api::GetProgramiv(Context& context, GLuint program, GLenum pname, GLint* value) {
    *value = program_parameter(get_program(context, program), pname);
}

void api::GetObjectParameterivARB(Context& context, GLhandleARB object, GLenum pname, GLint* value) {
    *value = object_parameter(get_glsl_object(context, object), pname);
}

void api::GetObjectParameterfvARB(Context& context, GLhandleARB object, GLenum pname, GLfloat* value) {
    *value = object_parameter(get_glsl_object(context, object), pname);
}

void api::GetShaderInfoLog(Context& context, GLuint shader, GLsizei capacity, GLsizei* length, GLchar* log) {
    return_string(get_shader(context, shader).log, capacity, length, log);
}

void api::GetProgramInfoLog(Context& context, GLuint program, GLsizei capacity, GLsizei* length,
                            GLchar* log) {
    return_string(get_program(context, program).log, capacity, length, log);
}

void api::GetInfoLogARB(Context& context, GLhandleARB object, GLsizei capacity, GLsizei* length,
                        GLcharARB* log) {
    return_string(get_glsl_object(context, object).log, capacity, length, log);
}

void api::GetShaderSource(Context& context, GLuint shader, GLsizei capacity, GLsizei* length,
                          GLchar* source) {
    return_string(joined_source(get_shader(context, shader)), capacity, length, source);
}

void api::GetAttachedShaders(Context& context, GLuint name, GLsizei capacity, GLsizei* count,
                             GLuint* shaders) {
    const Program& program = get_program(context, name);
    check_not_negative("maxCount", capacity);
    const size_t returned = shaders ? std::min<size_t>(capacity, program.shaders.size()) : 0;
    for (size_t index = 0; index < returned; ++index)
        shaders[index] = program.shaders[index]->name;
    if (count)
        *count = returned;
}

void api::GetAttachedObjectsARB(Context& context, GLhandleARB program, GLsizei capacity, GLsizei* count,
                                GLhandleARB* shaders) {
    GetAttachedShaders(context, program, capacity, count, shaders);
}

} // namespace tepui::gl
