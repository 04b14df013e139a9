// The queries of shader and program objects, other than those of their variables.

#include "gl/context/context.h"
#include "gl/program/resources.h"
#include "gl/program/type_tokens.h"
#include "gl/state/value.h"
#include "linker/binary.h"

#include <algorithm>

namespace tepui::gl {

namespace {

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
    case GL_SPIR_V_BINARY: return !shader.spirv.empty();
    case GL_COMPILE_STATUS: return static_cast<bool>(shader.compiled);
    case GL_COMPLETION_STATUS_KHR: return GL_TRUE;
    case GL_INFO_LOG_LENGTH: return stored_length(shader.log);
    case GL_SHADER_SOURCE_LENGTH: return shader.source.empty() ? 0 : joined_source(shader).size() + 1;
    default: invalid_enum("pname", pname);
    }
}

// By ir::Spacing.
constexpr GLenum kSpacings[] = {GL_EQUAL, GL_FRACTIONAL_EVEN, GL_FRACTIONAL_ODD};

const ir::ShaderInfo& stage_info(const Program& program, ir::Stage stage) {
    const ir::Shader* shader = program.link_status ? program.tables()->shader(stage) : nullptr;
    if (!shader)
        invalid_operation("program %u has no linked %s shader", program.name, ir::stage_name(stage).data());
    return shader->info;
}

GLint stage_parameter(const Program& program, GLenum pname) {
    using enum ir::Stage;
    switch (pname) {
    case GL_GEOMETRY_VERTICES_OUT: return stage_info(program, Geometry).output_vertices;
    case GL_GEOMETRY_INPUT_TYPE: return primitive_token(stage_info(program, Geometry).input_primitive);
    case GL_GEOMETRY_OUTPUT_TYPE: return primitive_token(stage_info(program, Geometry).output_primitive);
    case GL_GEOMETRY_SHADER_INVOCATIONS: return stage_info(program, Geometry).invocations;
    case GL_TESS_CONTROL_OUTPUT_VERTICES: return stage_info(program, TessControl).output_vertices;
    case GL_TESS_GEN_MODE: return primitive_token(stage_info(program, TessEvaluation).input_primitive);
    case GL_TESS_GEN_SPACING:
        return kSpacings[static_cast<unsigned>(stage_info(program, TessEvaluation).spacing)];
    case GL_TESS_GEN_VERTEX_ORDER:
        return stage_info(program, TessEvaluation).winding == ir::Winding::Clockwise ? GL_CW : GL_CCW;
    case GL_TESS_GEN_POINT_MODE: return stage_info(program, TessEvaluation).point_mode;
    default: invalid_enum("pname", pname);
    }
}

GLint program_parameter(const Program& program, GLenum pname) {
    const auto list = [&](Interface which) { return ResourceList(program, which); };
    switch (pname) {
    case GL_DELETE_STATUS: return program.delete_pending;
    case GL_LINK_STATUS: return program.link_status;
    case GL_COMPLETION_STATUS_KHR: return GL_TRUE;
    case GL_VALIDATE_STATUS: return program.validate_status;
    case GL_INFO_LOG_LENGTH: return stored_length(program.log);
    case GL_ATTACHED_SHADERS: return program.shaders.size();
    case GL_PROGRAM_SEPARABLE: return program.link_status && program.tables()->separable;
    case GL_PROGRAM_BINARY_RETRIEVABLE_HINT: return program.linked_binary_hint;
    case GL_PROGRAM_BINARY_LENGTH:
        return program.link_status ? linker::serialize(*program.tables()).size() : 0;
    case GL_ACTIVE_ATTRIBUTES: return ResourceList::of_attributes(program).size();
    case GL_ACTIVE_ATTRIBUTE_MAX_LENGTH: return ResourceList::of_attributes(program).longest_name();
    case GL_ACTIVE_UNIFORMS: return list(Interface::Uniform).size();
    case GL_ACTIVE_UNIFORM_MAX_LENGTH: return list(Interface::Uniform).longest_name();
    case GL_ACTIVE_UNIFORM_BLOCKS: return list(Interface::UniformBlock).size();
    case GL_ACTIVE_UNIFORM_BLOCK_MAX_NAME_LENGTH: return list(Interface::UniformBlock).longest_name();
    case GL_ACTIVE_ATOMIC_COUNTER_BUFFERS: return list(Interface::CounterBuffer).size();
    case GL_TRANSFORM_FEEDBACK_VARYINGS: return list(Interface::CapturedVarying).size();
    case GL_TRANSFORM_FEEDBACK_VARYING_MAX_LENGTH: return list(Interface::CapturedVarying).longest_name();
    case GL_TRANSFORM_FEEDBACK_BUFFER_MODE:
        return program.options.interleaved_capture ? GL_INTERLEAVED_ATTRIBS : GL_SEPARATE_ATTRIBS;
    default: return stage_parameter(program, pname);
    }
}

GLenum known(const Context& context, GLenum pname) {
    if (!context.profile.knows(pname))
        invalid_enum("pname", pname);
    return pname;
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
    const Shader& object = get_shader(context, shader);
    store_result(value, shader_parameter(object, known(context, pname)));
}

void api::GetProgramiv(Context& context, GLuint program, GLenum pname, GLint* value) {
    const Program& object = get_program(context, program);
    if (known(context, pname) == GL_COMPUTE_WORK_GROUP_SIZE)
        Value(stage_info(object, ir::Stage::Compute).workgroup_size).store(value);
    else
        store_result(value, program_parameter(object, pname));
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
