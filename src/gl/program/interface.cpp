// The queries of a program's attributes and uniforms.

#include "gl/program/interface.h"

#include "gl/context/context.h"
#include "gl/program/objects.h"

#include <charconv>

namespace tepui::gl {

namespace {

// By ir::Scalar and components.
constexpr GLenum kVectorTypes[4][4] = {
    {GL_BOOL, GL_BOOL_VEC2, GL_BOOL_VEC3, GL_BOOL_VEC4},
    {GL_INT, GL_INT_VEC2, GL_INT_VEC3, GL_INT_VEC4},
    {GL_UNSIGNED_INT, GL_UNSIGNED_INT_VEC2, GL_UNSIGNED_INT_VEC3, GL_UNSIGNED_INT_VEC4},
    {GL_FLOAT, GL_FLOAT_VEC2, GL_FLOAT_VEC3, GL_FLOAT_VEC4},
};

// By columns and rows.
constexpr GLenum kMatrixTypes[3][3] = {
    {GL_FLOAT_MAT2, GL_FLOAT_MAT2x3, GL_FLOAT_MAT2x4},
    {GL_FLOAT_MAT3x2, GL_FLOAT_MAT3, GL_FLOAT_MAT3x4},
    {GL_FLOAT_MAT4x2, GL_FLOAT_MAT4x3, GL_FLOAT_MAT4},
};

// By ir::Dim, without and with a comparison.
constexpr GLenum kSamplerTypes[][2] = {
    {GL_SAMPLER_1D, GL_SAMPLER_1D_SHADOW},
    {GL_SAMPLER_2D, GL_SAMPLER_2D_SHADOW},
    {GL_SAMPLER_3D, GL_NONE},
    {GL_SAMPLER_CUBE, GL_SAMPLER_CUBE_SHADOW},
    {GL_SAMPLER_2D_RECT, GL_SAMPLER_2D_RECT_SHADOW},
};

GLenum type_token(const ir::Type& type) {
    if (type.is_opaque())
        return kSamplerTypes[static_cast<unsigned>(type.image.dim)][type.image.shadow];
    if (type.is_matrix())
        return kMatrixTypes[type.length - 2][type.components - 2];
    return kVectorTypes[static_cast<unsigned>(type.scalar)][type.components - 1];
}

// Takes a final "[N]" off the name. N is decimal, with no sign, space or leading zero.
std::optional<uint32_t> take_subscript(std::string_view& name) {
    const size_t open = name.rfind('[');
    if (open == name.npos || !name.ends_with(']'))
        return {};
    const std::string_view digits = name.substr(open + 1, name.size() - open - 2);
    uint32_t index = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), index);
    if (error != std::errc() || end != digits.end() || (digits.size() > 1 && digits[0] == '0'))
        return {};
    name = name.substr(0, open);
    return index;
}

using WhichInterface = Interface LinkedProgram::*;

GLint get_location(Context& context, GLuint program, WhichInterface which, const GLchar* name) {
    try {
        return (get_linked_program(context, program).*which).find_location(name ? name : "");
    } catch (...) {
        report_exception(context);
        return -1;
    }
}

void get_active(std::span<const ActiveVariable> variables, GLuint index, GLsizei capacity, GLsizei* length,
                GLint* size, GLenum* type, GLchar* name) {
    check_index("index", index, variables.size());
    return_string(variables[index].name, capacity, length, name);
    if (size)
        *size = variables[index].size;
    if (type)
        *type = variables[index].type;
}

} // namespace

Interface Interface::of_attributes(const linker::Program& program) {
    Interface attributes;
    for (const linker::Attribute& attribute : program.attributes) {
        const GLint location = linker::is_builtin_name(attribute.name) ? -1 : attribute.location;
        attributes.add({attribute.name, type_token(*attribute.type), 1, location});
    }
    return attributes;
}

Interface Interface::of_uniforms(const linker::Program& program) {
    Interface uniforms;
    for (const linker::Uniform& uniform : program.uniforms) {
        uniforms.add({uniform.is_array ? uniform.name + "[0]" : uniform.name, type_token(*uniform.type),
                      static_cast<GLint>(uniform.count), uniform.location});
    }
    return uniforms;
}

void Interface::add(ActiveVariable variable) {
    by_name_[variable.name] = variables_.size();
    variables_.push_back(std::move(variable));
}

const ActiveVariable* Interface::find(const std::string& name) const {
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? nullptr : &variables_[found->second];
}

GLint Interface::find_location(std::string_view name) const {
    if (const ActiveVariable* variable = find(std::string(name)))
        return variable->location;
    const uint32_t element = take_subscript(name).value_or(0);
    const ActiveVariable* array = find(std::string(name) + "[0]");
    if (!array || array->location < 0 || element >= static_cast<uint32_t>(array->size))
        return -1;
    return array->location + element;
}

GLint api::GetAttribLocation(Context& context, GLuint program, const GLchar* name) {
    return get_location(context, program, &LinkedProgram::attribute_interface, name);
}

GLint api::GetUniformLocation(Context& context, GLuint program, const GLchar* name) {
    return get_location(context, program, &LinkedProgram::uniform_interface, name);
}

void api::GetActiveAttrib(Context& context, GLuint program, GLuint index, GLsizei capacity, GLsizei* length,
                          GLint* size, GLenum* type, GLchar* name) {
    get_active(get_program(context, program).active_attributes(), index, capacity, length, size, type, name);
}

void api::GetActiveUniform(Context& context, GLuint program, GLuint index, GLsizei capacity, GLsizei* length,
                           GLint* size, GLenum* type, GLchar* name) {
    get_active(get_program(context, program).active_uniforms(), index, capacity, length, size, type, name);
}

} // namespace tepui::gl
