#pragma once

#include "compiler/arb/program.h"
#include "gl/assembly/state.h"
#include "gl/state/builtin_uniforms.h"

// The program objects of ARB_vertex_program and ARB_fragment_program.
namespace tepui::gl {

class AssemblyProgram : public Object {
public:
    AssemblyProgram(GLuint program_name, ir::Stage program_stage)
        : Object(program_name), stage(program_stage) {}

    const ir::Stage stage;
    std::string text;
    std::optional<arb::Program> code;
    std::vector<std::optional<BuiltinUniform>> sources; // of the code's parameters, other than constants
    std::vector<Vec4> locals;                           // up to the last that has been set
    Ref<RefCounted> linked;                             // made at the first draw
};

// Throws unless it is GL_VERTEX_PROGRAM_ARB or GL_FRAGMENT_PROGRAM_ARB.
ir::Stage assembly_stage(GLenum target);
AssemblyProgram& bound_assembly_program(const Context& context, ir::Stage stage);
// The program that glBindProgramARB would bind.
AssemblyProgram& assembly_program_for_binding(Context& context, GLenum target, GLuint name);
// Null if the target is disabled. Throws if its program has no code.
AssemblyProgram* enabled_assembly_program(const Context& context, ir::Stage stage);

arb::Limits assembly_limits(const Context& context);

// The values that the bound program reads.
Vec4 environment_parameter(const Context& context, ir::Stage stage, unsigned index);
Vec4 local_parameter(const Context& context, ir::Stage stage, unsigned index);
Vec4 bound_parameter(const Context& context, ir::Stage stage, unsigned index);

} // namespace tepui::gl
