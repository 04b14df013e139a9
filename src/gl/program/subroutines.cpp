// Which subroutines a context has selected.

#include "gl/program/subroutines.h"

#include "gl/context/context.h"
#include "gl/program/resources.h"
#include "gl/program/selection.h"
#include "gl/state/value.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::gl {

namespace {

const linker::Program& tables_in_use(const Context& context, ir::Stage stage) {
    const Program* program = program_of_stage(context, stage);
    if (!program)
        invalid_operation("no %s shader is in use", ir::stage_name(stage).data());
    return *program->linked->tables;
}

GLint stage_parameter(const Program& program, ir::Stage stage, GLenum pname) {
    const ResourceList subroutines(program, of_stage(Interface::Subroutine, stage));
    const ResourceList uniforms(program, of_stage(Interface::SubroutineUniform, stage));
    switch (pname) {
    case GL_ACTIVE_SUBROUTINES: return subroutines.size();
    case GL_ACTIVE_SUBROUTINE_MAX_LENGTH: return subroutines.longest_name();
    case GL_ACTIVE_SUBROUTINE_UNIFORMS: return uniforms.size();
    case GL_ACTIVE_SUBROUTINE_UNIFORM_MAX_LENGTH: return uniforms.longest_name();
    case GL_ACTIVE_SUBROUTINE_UNIFORM_LOCATIONS:
        if (!program.link_status)
            invalid_operation("program %u is not linked", program.name);
        return program.tables()->subroutine_locations[static_cast<unsigned>(stage)];
    default: invalid_enum("pname", pname);
    }
}

void check_selection(const linker::Program& tables, ir::Stage stage, std::span<const GLuint> indices) {
    const std::vector<linker::Resource>& subroutines = tables.list(of_stage(Interface::Subroutine, stage));
    for (const linker::Resource& uniform : tables.list(of_stage(Interface::SubroutineUniform, stage))) {
        for (const GLuint index : indices.subspan(uniform.location, uniform.count)) {
            if (!std::ranges::count(subroutines, static_cast<GLint>(index), &linker::Resource::location))
                invalid_value("no subroutine has the index %u", index);
            if (!std::ranges::count(uniform.members, index))
                invalid_operation("subroutine %u does not have the type of '%s'", index,
                                  uniform.name.c_str());
        }
    }
}

} // namespace

void reset_subroutines(Context& context, linker::StageSet stages) {
    for (const unsigned index : SetBits(stages.bits & low_bits(ir::kStageCount))) {
        const auto stage = static_cast<ir::Stage>(index);
        const Program* program = program_of_stage(context, stage);
        std::vector<uint32_t>& selection = context.programs.subroutines[index];
        selection.clear();
        if (!program || !program->linked->tables->subroutine_locations[index])
            continue;
        const linker::Program& tables = *program->linked->tables;
        selection.resize(tables.subroutine_locations[index]);
        for (const linker::Resource& uniform : tables.list(of_stage(Interface::SubroutineUniform, stage)))
            std::fill_n(selection.begin() + uniform.location, uniform.count, uniform.members[0]);
    }
}

void api::UniformSubroutinesuiv(Context& context, GLenum type, GLsizei count, const GLuint* indices) {
    const ir::Stage stage = check_shader_type(context, type);
    const linker::Program& tables = tables_in_use(context, stage);
    const uint32_t locations = tables.subroutine_locations[static_cast<unsigned>(stage)];
    if (std::cmp_not_equal(count, locations) || (count && !indices))
        invalid_value("count is %d, but the shader has %u subroutine uniform locations", count, locations);
    check_selection(tables, stage, {indices, locations});
    context.programs.subroutines[static_cast<unsigned>(stage)].assign(indices, indices + locations);
    context.dirty.set(Dirty::BuiltinUniforms);
}

void api::GetUniformSubroutineuiv(Context& context, GLenum type, GLint location, GLuint* value) {
    const ir::Stage stage = check_shader_type(context, type);
    const auto index = static_cast<unsigned>(stage);
    check_index("location", location, tables_in_use(context, stage).subroutine_locations[index]);
    store_result(value, context.programs.subroutine(index, location));
}

void api::GetProgramStageiv(Context& context, GLuint program, GLenum type, GLenum pname, GLint* value) {
    const ir::Stage stage = check_shader_type(context, type);
    store_result(value, stage_parameter(get_program(context, program), stage, pname));
}

} // namespace tepui::gl
