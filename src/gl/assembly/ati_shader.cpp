// The objects of ATI_fragment_shader.

#include "gl/assembly/ati_shader.h"

#include "gl/context/objects.h"
#include "gl/fixed/compatibility.h"
#include "gl/state/value.h"

namespace tepui::gl {
namespace {

AssemblyState& outside_definition(Context& context) {
    AssemblyState& state = context.compatibility->assembly;
    if (state.is_defining_ati_shader)
        invalid_operation("a shader is being defined");
    return state;
}

} // namespace

AtiShader& bound_ati_shader(const Context& context) {
    AssemblyState& state = context.compatibility->assembly;
    if (!state.default_ati_shader)
        state.default_ati_shader = make_ref<AtiShader>(0);
    return static_cast<AtiShader&>(state.ati_shader ? *state.ati_shader : *state.default_ati_shader);
}

AtiShader* enabled_ati_shader(const Context& context) {
    if (!context.state.has(Cap::AtiFragmentShader))
        return nullptr;
    AtiShader& shader = bound_ati_shader(context);
    return shader.code.is_valid ? &shader : nullptr;
}

Vec4 ati_constant(const Context& context, unsigned index) {
    return bound_ati_shader(context).code.constants[index].value_or(
        context.compatibility->assembly.ati_constants[index]);
}

GLuint api::GenFragmentShadersATI(Context& context, GLuint range) {
    if (range == 0)
        invalid_value("the range is zero");
    outside_definition(context);
    return create_range(context.shared->ati_shaders, range);
}

void api::BindFragmentShaderATI(Context& context, GLuint name) {
    AssemblyState& state = outside_definition(context);
    AtiShader* shader = name ? find_or_create(context.shared->ati_shaders, name, false) : nullptr;
    context.update(state.ati_shader, shader, Dirty::FixedFunction);
}

void api::DeleteFragmentShaderATI(Context& context, GLuint name) {
    if (outside_definition(context).ati_shader.get() == context.shared->ati_shaders.find(name))
        BindFragmentShaderATI(context, 0);
    context.shared->ati_shaders.erase(name);
}

void api::BeginFragmentShaderATI(Context& context) {
    outside_definition(context).is_defining_ati_shader = true;
    AtiShader& shader = bound_ati_shader(context);
    shader.code = {};
    shader.linked.clear();
    context.dirty.set(Dirty::FixedFunction);
}

void api::EndFragmentShaderATI(Context& context) {
    if (!std::exchange(context.compatibility->assembly.is_defining_ati_shader, false))
        invalid_operation("no shader is being defined");
    AtiCode& code = bound_ati_shader(context).code;
    if (code.phase == AtiCode::Phase::FirstRouting || code.phase == AtiCode::Phase::SecondRouting)
        invalid_operation("the last pass has no arithmetic");
    if (code.phase == AtiCode::Phase::SecondArithmetic && code.first_pass_reads_colors)
        invalid_operation("the first of two passes reads an interpolated colour");
    code.is_valid = true;
    context.dirty.set(Dirty::FixedFunction);
}

void api::SetFragmentShaderConstantATI(Context& context, GLuint constant, const GLfloat* value) {
    const unsigned index = in_range("constant", constant, GL_CON_0_ATI, GL_CON_7_ATI) - GL_CON_0_ATI;
    AssemblyState& state = context.compatibility->assembly;
    if (state.is_defining_ati_shader)
        bound_ati_shader(context).code.constants[index] = Arguments(value).vec4();
    else
        context.update(state.ati_constants[index], Arguments(value).vec4(), Dirty::BuiltinUniforms);
}

} // namespace tepui::gl
