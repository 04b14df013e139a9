// The entry points that link and validate.

#include "gl/context/context.h"
#include "gl/program/objects.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::gl {

namespace {

Ref<LinkedProgram> link_attached(const Context& context, Program& program) {
    std::vector<Ref<CompiledShader>> shaders;
    for (const Ref<Shader>& shader : program.shaders) {
        if (!shader->compiled) {
            program.log = strprintf("error: shader %u is not compiled\n", shader->name);
            return {};
        }
        shaders.push_back(shader->compiled);
    }
    return LinkedProgram::link(context, std::move(shaders), program.attribute_bindings, program.log);
}

// Why the program cannot draw in the present state, or an empty string.
std::string find_invalidity(const Program& program) {
    if (!program.link_status)
        return "error: the program is not linked\n";
    if (const std::optional<unsigned> unit = find_contested_unit(
            std::span(program.linked->samplers).first(program.linked->tables->texture_slots)))
        return strprintf("error: samplers of two types use texture unit %u\n", *unit);
    return {};
}

} // namespace

void api::BindAttribLocation(Context& context, GLuint program_name, GLuint index, const GLchar* name) {
    Program& program = get_program(context, program_name);
    check_index("index", index, kMaxGenericAttributes);
    if (!name)
        invalid_value("name is null");
    if (linker::is_builtin_name(name))
        invalid_operation("'%s' starts with the reserved prefix gl_", name);
    program.attribute_bindings[name] = index;
}

void api::LinkProgram(Context& context, GLuint name) {
    Program& program = get_program(context, name);
    program.link_status = false;
    program.validate_status = false;
    program.log.clear();
    if (Ref<LinkedProgram> linked = link_attached(context, program)) {
        program.linked = std::move(linked);
        program.link_status = true;
        if (&program == current_program(context))
            context.dirty.set(Dirty::Program);
    } else if (debug(Debug::Errors)) {
        log_message("program %u does not link:\n%s", name, program.log.c_str());
    }
}

void api::ValidateProgram(Context& context, GLuint name) {
    Program& program = get_program(context, name);
    program.log = find_invalidity(program);
    program.validate_status = program.log.empty();
}

} // namespace tepui::gl
