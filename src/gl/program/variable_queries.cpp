// The entry points for one kind of variable or block, which are views of the resource lists.

#include "gl/context/context.h"
#include "gl/program/resources.h"
#include "gl/state/value.h"
#include "linker/resource_names.h"

#include <algorithm>

namespace tepui::gl {

namespace {

// A query's parameter, and the property that it is.
using Synonym = std::pair<GLenum, GLenum>;

constexpr Synonym kUniformParameters[] = {
    {GL_UNIFORM_TYPE, GL_TYPE},
    {GL_UNIFORM_SIZE, GL_ARRAY_SIZE},
    {GL_UNIFORM_NAME_LENGTH, GL_NAME_LENGTH},
    {GL_UNIFORM_BLOCK_INDEX, GL_BLOCK_INDEX},
    {GL_UNIFORM_OFFSET, GL_OFFSET},
    {GL_UNIFORM_ARRAY_STRIDE, GL_ARRAY_STRIDE},
    {GL_UNIFORM_MATRIX_STRIDE, GL_MATRIX_STRIDE},
    {GL_UNIFORM_IS_ROW_MAJOR, GL_IS_ROW_MAJOR},
    {GL_UNIFORM_ATOMIC_COUNTER_BUFFER_INDEX, GL_ATOMIC_COUNTER_BUFFER_INDEX},
};

#define REFERENCE(prefix, stage)                                                                             \
    { GL_##prefix##_REFERENCED_BY_##stage##_SHADER, GL_REFERENCED_BY_##stage##_SHADER }
#define REFERENCES(prefix)                                                                                   \
    REFERENCE(prefix, VERTEX), REFERENCE(prefix, TESS_CONTROL), REFERENCE(prefix, TESS_EVALUATION),          \
        REFERENCE(prefix, GEOMETRY), REFERENCE(prefix, FRAGMENT), REFERENCE(prefix, COMPUTE)

constexpr Synonym kBlockParameters[] = {
    {GL_UNIFORM_BLOCK_BINDING, GL_BUFFER_BINDING},
    {GL_UNIFORM_BLOCK_DATA_SIZE, GL_BUFFER_DATA_SIZE},
    {GL_UNIFORM_BLOCK_NAME_LENGTH, GL_NAME_LENGTH},
    {GL_UNIFORM_BLOCK_ACTIVE_UNIFORMS, GL_NUM_ACTIVE_VARIABLES},
    {GL_UNIFORM_BLOCK_ACTIVE_UNIFORM_INDICES, GL_ACTIVE_VARIABLES},
    REFERENCES(UNIFORM_BLOCK),
};

constexpr Synonym kCounterBufferParameters[] = {
    {GL_ATOMIC_COUNTER_BUFFER_BINDING, GL_BUFFER_BINDING},
    {GL_ATOMIC_COUNTER_BUFFER_DATA_SIZE, GL_BUFFER_DATA_SIZE},
    {GL_ATOMIC_COUNTER_BUFFER_ACTIVE_ATOMIC_COUNTERS, GL_NUM_ACTIVE_VARIABLES},
    {GL_ATOMIC_COUNTER_BUFFER_ACTIVE_ATOMIC_COUNTER_INDICES, GL_ACTIVE_VARIABLES},
    REFERENCES(ATOMIC_COUNTER_BUFFER),
};

constexpr Synonym kSubroutineUniformParameters[] = {
    {GL_NUM_COMPATIBLE_SUBROUTINES, GL_NUM_COMPATIBLE_SUBROUTINES},
    {GL_COMPATIBLE_SUBROUTINES, GL_COMPATIBLE_SUBROUTINES},
    {GL_UNIFORM_SIZE, GL_ARRAY_SIZE},
    {GL_UNIFORM_NAME_LENGTH, GL_NAME_LENGTH},
};

GLenum property_of(const Context& context, std::span<const Synonym> parameters, GLenum pname) {
    const auto found = std::ranges::find(parameters, pname, &Synonym::first);
    if (found == parameters.end() || !context.profile.knows(pname))
        invalid_enum("pname", pname);
    return found->second;
}

ResourceList list_of(Context& context, GLuint program, Interface which) {
    return {get_program(context, program), which};
}

ResourceList list_of(Context& context, GLuint program, Interface first, GLenum shader_type) {
    return list_of(context, program, of_stage(first, check_shader_type(context, shader_type)));
}

// It also throws if the program is not linked.
const Program& linked(Context& context, GLuint program) {
    get_linked_program(context, program);
    return get_program(context, program);
}

void get_parameter(const Context& context, const ResourceList& list, GLuint index,
                   std::span<const Synonym> parameters, GLenum pname, GLint* values) {
    const linker::Resource& resource = list.at(index);
    const GLenum property = property_of(context, parameters, pname);
    if (values)
        std::ranges::copy(list.values(resource, property), values);
}

void get_active(const ResourceList& list, GLuint index, GLsizei capacity, GLsizei* length, GLint* size,
                GLenum* type, GLchar* name) {
    const linker::Resource& variable = list.at(index);
    return_string(variable.name, capacity, length, name);
    store_result<GLint>(size, variable.count);
    store_result<GLenum>(type, list.values(variable, GL_TYPE)[0]);
}

void bind_block(Context& context, const ResourceList& blocks, GLuint index, GLuint binding, unsigned limit) {
    const linker::Resource& block = blocks.at(index);
    check_index("the binding", binding, limit);
    context.update(blocks.binding(block), binding, Dirty::ShaderBuffers);
}

} // namespace

GLint api::GetAttribLocation(Context& context, GLuint program, const GLchar* name) {
    return or_minus_one(
        context, [&] { return ResourceList::of_attributes(linked(context, program)).find_location(name); });
}

GLint api::GetUniformLocation(Context& context, GLuint program, const GLchar* name) {
    return or_minus_one(context, [&] {
        return ResourceList(linked(context, program), Interface::Uniform).find_location(name);
    });
}

GLint api::GetFragDataIndex(Context& context, GLuint program, const GLchar* name) {
    return or_minus_one(context, [&] {
        return ResourceList(linked(context, program), Interface::Output).find_blend_index(name);
    });
}

GLint api::GetFragDataLocation(Context& context, GLuint program, const GLchar* name) {
    const bool is_color = GetFragDataIndex(context, program, name) >= 0;
    return is_color ? list_of(context, program, Interface::Output).find_location(name) : -1;
}

void api::GetActiveAttrib(Context& context, GLuint program, GLuint index, GLsizei capacity, GLsizei* length,
                          GLint* size, GLenum* type, GLchar* name) {
    const ResourceList attributes = ResourceList::of_attributes(get_program(context, program));
    get_active(attributes, index, capacity, length, size, type, name);
    // Applications expect an array's name without its subscript here.
    std::string_view plain_name = attributes.at(index).name;
    linker::take_subscript(plain_name);
    return_string(plain_name, capacity, length, name);
}

void api::GetActiveUniform(Context& context, GLuint program, GLuint index, GLsizei capacity, GLsizei* length,
                           GLint* size, GLenum* type, GLchar* name) {
    get_active(list_of(context, program, Interface::Uniform), index, capacity, length, size, type, name);
}

void api::GetTransformFeedbackVarying(Context& context, GLuint program, GLuint index, GLsizei capacity,
                                      GLsizei* length, GLsizei* size, GLenum* type, GLchar* name) {
    get_active(list_of(context, program, Interface::CapturedVarying), index, capacity, length, size, type,
               name);
}

void api::GetActiveUniformName(Context& context, GLuint program, GLuint index, GLsizei capacity,
                               GLsizei* length, GLchar* name) {
    GetActiveUniform(context, program, index, capacity, length, nullptr, nullptr, name);
}

void api::GetUniformIndices(Context& context, GLuint program, GLsizei count, const GLchar* const* names,
                            GLuint* indices) {
    const ResourceList uniforms = list_of(context, program, Interface::Uniform);
    check_not_negative("uniformCount", count);
    for (GLsizei index = 0; names && indices && index < count; ++index)
        indices[index] = uniforms.find_index(names[index]);
}

void api::GetActiveUniformsiv(Context& context, GLuint program, GLsizei count, const GLuint* indices,
                              GLenum pname, GLint* values) {
    const ResourceList uniforms = list_of(context, program, Interface::Uniform);
    check_not_negative("uniformCount", count);
    const std::span wanted(indices, indices ? count : 0);
    for (const GLuint index : wanted)
        uniforms.at(index);
    const GLenum property = property_of(context, kUniformParameters, pname);
    for (size_t index = 0; values && index < wanted.size(); ++index)
        values[index] = uniforms.values(uniforms.at(wanted[index]), property)[0];
}

GLuint api::GetUniformBlockIndex(Context& context, GLuint program, const GLchar* name) {
    return or_minus_one(context,
                        [&] { return list_of(context, program, Interface::UniformBlock).find_index(name); });
}

void api::GetActiveUniformBlockName(Context& context, GLuint program, GLuint index, GLsizei capacity,
                                    GLsizei* length, GLchar* name) {
    return_string(list_of(context, program, Interface::UniformBlock).at(index).name, capacity, length, name);
}

void api::GetActiveUniformBlockiv(Context& context, GLuint program, GLuint index, GLenum pname,
                                  GLint* values) {
    get_parameter(context, list_of(context, program, Interface::UniformBlock), index, kBlockParameters, pname,
                  values);
}

void api::GetActiveAtomicCounterBufferiv(Context& context, GLuint program, GLuint index, GLenum pname,
                                         GLint* values) {
    get_parameter(context, list_of(context, program, Interface::CounterBuffer), index,
                  kCounterBufferParameters, pname, values);
}

void api::UniformBlockBinding(Context& context, GLuint program, GLuint index, GLuint binding) {
    bind_block(context, list_of(context, program, Interface::UniformBlock), index, binding,
               kMaxUniformBuffers);
}

void api::ShaderStorageBlockBinding(Context& context, GLuint program, GLuint index, GLuint binding) {
    bind_block(context, list_of(context, program, Interface::StorageBlock), index, binding,
               kMaxStorageBuffers);
}

GLuint api::GetSubroutineIndex(Context& context, GLuint program, GLenum type, const GLchar* name) {
    return or_minus_one(
        context, [&] { return list_of(context, program, Interface::Subroutine, type).find_index(name); });
}

GLint api::GetSubroutineUniformLocation(Context& context, GLuint program, GLenum type, const GLchar* name) {
    return or_minus_one(context, [&] {
        const ResourceList uniforms = list_of(context, program, Interface::SubroutineUniform, type);
        get_linked_program(context, program);
        return uniforms.find_location(name);
    });
}

void api::GetActiveSubroutineName(Context& context, GLuint program, GLenum type, GLuint index,
                                  GLsizei capacity, GLsizei* length, GLchar* name) {
    return_string(list_of(context, program, Interface::Subroutine, type).at(index).name, capacity, length,
                  name);
}

void api::GetActiveSubroutineUniformName(Context& context, GLuint program, GLenum type, GLuint index,
                                         GLsizei capacity, GLsizei* length, GLchar* name) {
    return_string(list_of(context, program, Interface::SubroutineUniform, type).at(index).name, capacity,
                  length, name);
}

void api::GetActiveSubroutineUniformiv(Context& context, GLuint program, GLenum type, GLuint index,
                                       GLenum pname, GLint* values) {
    get_parameter(context, list_of(context, program, Interface::SubroutineUniform, type), index,
                  kSubroutineUniformParameters, pname, values);
}

} // namespace tepui::gl
