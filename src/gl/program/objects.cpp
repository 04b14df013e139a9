// The creation, attachment, use and deletion of shaders and programs.

#include "gl/program/objects.h"

#include "gl/context/context.h"
#include "gl/program/pipeline.h"
#include "gl/program/selection.h"

#include <algorithm>

namespace tepui::gl {

namespace {

using Kind = GlslObject::Kind;

GlslObject* find_object(Context& context, GLuint name) {
    return static_cast<GlslObject*>(context.shared->shaders_and_programs.find(name));
}

bool names_a(Context& context, GLuint name, Kind kind) {
    const GlslObject* object = find_object(context, name);
    return object && object->kind == kind;
}

void drop_user(Context& context, GlslObject& object);

void finish_deletion(Context& context, GlslObject& object) {
    if (!object.delete_pending || object.users)
        return;
    if (object.kind == Kind::Program) {
        for (const Ref<Shader>& shader : static_cast<Program&>(object).shaders)
            drop_user(context, *shader);
    }
    context.shared->shaders_and_programs.erase(object.name);
}

void drop_user(Context& context, GlslObject& object) {
    --object.users;
    finish_deletion(context, object);
}

void delete_object(Context& context, GlslObject& object) {
    object.delete_pending = true;
    finish_deletion(context, object);
}

void use_program(Context& context, Program* program) {
    Ref<Program> current = current_program(context);
    context.programs.current = program;
    set_use(context, current, program);
    note_new_programs(context);
}

} // namespace

GlslObject& get_glsl_object(Context& context, GLuint name) {
    GlslObject* object = find_object(context, name);
    if (!object)
        invalid_value("%u is not the name of a shader or program", name);
    return *object;
}

Shader& get_shader(Context& context, GLuint name) {
    GlslObject& object = get_glsl_object(context, name);
    if (object.kind != Kind::Shader)
        invalid_operation("%u is a program, not a shader", name);
    return static_cast<Shader&>(object);
}

Program& get_program(Context& context, GLuint name) {
    GlslObject& object = get_glsl_object(context, name);
    if (object.kind != Kind::Program)
        invalid_operation("%u is a shader, not a program", name);
    return static_cast<Program&>(object);
}

LinkedProgram& get_linked_program(Context& context, GLuint name) {
    const Program& program = get_program(context, name);
    if (!program.link_status)
        invalid_operation("program %u is not linked", name);
    return *program.linked;
}

Program* current_program(const Context& context) {
    return static_cast<Program*>(context.programs.current.get());
}

void set_use(Context& context, Ref<Program>& use, Program* program) {
    if (program)
        ++program->users;
    if (const Ref<Program> previous = std::exchange(use, program))
        drop_user(context, *previous);
}

void return_string(std::string_view text, GLsizei capacity, GLsizei* length, GLchar* buffer) {
    check_not_negative("the buffer's size", capacity);
    size_t copied = 0;
    if (buffer && capacity > 0) {
        copied = text.copy(buffer, capacity - 1);
        buffer[copied] = '\0';
    }
    if (length)
        *length = copied;
}

void release_programs(Context& context) {
    use_program(context, nullptr);
    release_pipelines(context);
}

GLuint api::CreateShader(Context& context, GLenum type) {
    check_shader_type(context, type);
    const GLuint name = context.shared->shaders_and_programs.generate();
    context.shared->shaders_and_programs.insert(make_ref<Shader>(name, type));
    return name;
}

GLuint api::CreateProgram(Context& context) {
    const GLuint name = context.shared->shaders_and_programs.generate();
    context.shared->shaders_and_programs.insert(make_ref<Program>(name));
    return name;
}

void api::DeleteShader(Context& context, GLuint shader) {
    if (shader)
        delete_object(context, get_shader(context, shader));
}

void api::DeleteProgram(Context& context, GLuint program) {
    if (program)
        delete_object(context, get_program(context, program));
}

void api::DeleteObjectARB(Context& context, GLhandleARB object) {
    if (object)
        delete_object(context, get_glsl_object(context, object));
}

GLboolean api::IsShader(Context& context, GLuint shader) {
    return names_a(context, shader, Kind::Shader);
}

GLboolean api::IsProgram(Context& context, GLuint program) {
    return names_a(context, program, Kind::Program);
}

void api::AttachShader(Context& context, GLuint program_name, GLuint shader_name) {
    Program& program = get_program(context, program_name);
    Shader& shader = get_shader(context, shader_name);
    for (const Ref<Shader>& attached : program.shaders) {
        if (attached.get() == &shader)
            invalid_operation("shader %u is already attached to program %u", shader_name, program_name);
        if (attached->type == shader.type && context.profile.is_es())
            invalid_operation("program %u already has a %s", program_name, token_name(shader.type).c_str());
    }
    program.shaders.emplace_back(&shader);
    ++shader.users;
}

void api::DetachShader(Context& context, GLuint program_name, GLuint shader_name) {
    Program& program = get_program(context, program_name);
    Shader& shader = get_shader(context, shader_name);
    if (!std::erase(program.shaders, Ref(&shader)))
        invalid_operation("shader %u is not attached to program %u", shader_name, program_name);
    drop_user(context, shader);
}

void api::UseProgram(Context& context, GLuint program) {
    check_programs_may_change(context);
    if (program)
        get_linked_program(context, program);
    use_program(context, program ? &get_program(context, program) : nullptr);
}

GLhandleARB api::GetHandleARB(Context& context, GLenum pname) {
    if (pname != GL_PROGRAM_OBJECT_ARB)
        invalid_enum("pname", pname);
    return context.programs.current ? context.programs.current->name : 0;
}

} // namespace tepui::gl
