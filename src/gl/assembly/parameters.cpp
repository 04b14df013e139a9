// The environment and local parameters of assembly programs.

#include "gl/assembly/program.h"
#include "gl/fixed/compatibility.h"
#include "gl/state/value.h"

#include <cstring>

namespace tepui::gl {
namespace {

struct Parameters {
    std::vector<Vec4>& values;
    uint32_t limit;
};

Parameters environment(Context& context, GLenum target) {
    return {context.compatibility->assembly.target(assembly_stage(target)).environment,
            arb::Limits().environment_parameters};
}

Parameters locals(Context& context, GLenum target) {
    return {bound_assembly_program(context, assembly_stage(target)).locals, arb::Limits().local_parameters};
}

Vec4 value_at(const std::vector<Vec4>& values, unsigned index) {
    return index < values.size() ? values[index] : Vec4{};
}

void set_several(Context& context, Parameters parameters, GLuint first, GLsizei count,
                 const GLfloat* values) {
    check_not_negative("the count", count);
    const uint64_t end = uint64_t{first} + count;
    if (end > parameters.limit)
        invalid_value("the parameters end at %ju, past the limit of %u", end, parameters.limit);
    if (!values || count == 0)
        return;
    if (parameters.values.size() < end)
        parameters.values.resize(end);
    std::memcpy(&parameters.values[first], values, count * sizeof(Vec4));
    context.dirty.set(Dirty::BuiltinUniforms);
}

void set(Context& context, Parameters parameters, GLuint index, const Arguments& value) {
    set_several(context, parameters, index, 1, value.vec4().data());
}

Value get(Parameters parameters, GLuint index) {
    check_index("the index", index, parameters.limit);
    return value_at(parameters.values, index);
}

} // namespace

Vec4 environment_parameter(const Context& context, ir::Stage stage, unsigned index) {
    return value_at(context.compatibility->assembly.target(stage).environment, index);
}

Vec4 local_parameter(const Context& context, ir::Stage stage, unsigned index) {
    return value_at(bound_assembly_program(context, stage).locals, index);
}

Vec4 bound_parameter(const Context& context, ir::Stage stage, unsigned index) {
    const AssemblyProgram& program = bound_assembly_program(context, stage);
    if (index >= program.sources.size()) // another context has replaced the code
        return {};
    const arb::Binding& binding = program.code->bound(arb::File::Parameter)[index];
    if (!program.sources[index])
        return binding.constant;
    std::array<Vec4, 4> columns{kOpaqueBlack};
    read_builtin_uniform(context, *program.sources[index], &columns);
    return columns[binding.column];
}

void api::ProgramEnvParameter4fARB(Context& context, GLenum target, GLuint index, GLfloat x, GLfloat y,
                                   GLfloat z, GLfloat w) {
    set(context, environment(context, target), index, std::array{x, y, z, w}.data());
}

void api::ProgramEnvParameter4fvARB(Context& context, GLenum target, GLuint index, const GLfloat* value) {
    set(context, environment(context, target), index, value);
}

void api::GetProgramEnvParameterfvARB(Context& context, GLenum target, GLuint index, GLfloat* value) {
    get(environment(context, target), index).store(value);
}

void api::ProgramEnvParameter4dARB(Context& context, GLenum target, GLuint index, GLdouble x, GLdouble y,
                                   GLdouble z, GLdouble w) {
    set(context, environment(context, target), index, std::array{x, y, z, w}.data());
}

void api::ProgramEnvParameter4dvARB(Context& context, GLenum target, GLuint index, const GLdouble* value) {
    set(context, environment(context, target), index, value);
}

void api::GetProgramEnvParameterdvARB(Context& context, GLenum target, GLuint index, GLdouble* value) {
    get(environment(context, target), index).store(value);
}

void api::ProgramEnvParameters4fvEXT(Context& context, GLenum target, GLuint first, GLsizei count,
                                     const GLfloat* values) {
    set_several(context, environment(context, target), first, count, values);
}

void api::ProgramLocalParameter4fARB(Context& context, GLenum target, GLuint index, GLfloat x, GLfloat y,
                                     GLfloat z, GLfloat w) {
    set(context, locals(context, target), index, std::array{x, y, z, w}.data());
}

void api::ProgramLocalParameter4fvARB(Context& context, GLenum target, GLuint index, const GLfloat* value) {
    set(context, locals(context, target), index, value);
}

void api::GetProgramLocalParameterfvARB(Context& context, GLenum target, GLuint index, GLfloat* value) {
    get(locals(context, target), index).store(value);
}

void api::ProgramLocalParameter4dARB(Context& context, GLenum target, GLuint index, GLdouble x, GLdouble y,
                                     GLdouble z, GLdouble w) {
    set(context, locals(context, target), index, std::array{x, y, z, w}.data());
}

void api::ProgramLocalParameter4dvARB(Context& context, GLenum target, GLuint index, const GLdouble* value) {
    set(context, locals(context, target), index, value);
}

void api::GetProgramLocalParameterdvARB(Context& context, GLenum target, GLuint index, GLdouble* value) {
    get(locals(context, target), index).store(value);
}

void api::ProgramLocalParameters4fvEXT(Context& context, GLenum target, GLuint first, GLsizei count,
                                       const GLfloat* values) {
    set_several(context, locals(context, target), first, count, values);
}

} // namespace tepui::gl
