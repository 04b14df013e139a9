// The properties of resources, and the entry points that take an interface.

#include "gl/context/context.h"
#include "gl/program/resources.h"
#include "gl/program/type_tokens.h"
#include "gl/state/value.h"

#include <algorithm>

namespace tepui::gl {

namespace {

using enum Interface;
using Interfaces = Flags<Interface>;

// By linker::Interface.
constexpr GLenum kInterfaceTokens[linker::kInterfaceCount] = {
    GL_UNIFORM,
    GL_UNIFORM_BLOCK,
    GL_ATOMIC_COUNTER_BUFFER,
    GL_PROGRAM_INPUT,
    GL_PROGRAM_OUTPUT,
    GL_BUFFER_VARIABLE,
    GL_SHADER_STORAGE_BLOCK,
    GL_TRANSFORM_FEEDBACK_VARYING,
    GL_TRANSFORM_FEEDBACK_BUFFER,
    GL_NONE,
    GL_VERTEX_SUBROUTINE,
    GL_TESS_CONTROL_SUBROUTINE,
    GL_TESS_EVALUATION_SUBROUTINE,
    GL_GEOMETRY_SUBROUTINE,
    GL_FRAGMENT_SUBROUTINE,
    GL_COMPUTE_SUBROUTINE,
    GL_VERTEX_SUBROUTINE_UNIFORM,
    GL_TESS_CONTROL_SUBROUTINE_UNIFORM,
    GL_TESS_EVALUATION_SUBROUTINE_UNIFORM,
    GL_GEOMETRY_SUBROUTINE_UNIFORM,
    GL_FRAGMENT_SUBROUTINE_UNIFORM,
    GL_COMPUTE_SUBROUTINE_UNIFORM,
};

// By ir::Stage.
constexpr GLenum kReferences[] = {
    GL_REFERENCED_BY_VERTEX_SHADER,          GL_REFERENCED_BY_TESS_CONTROL_SHADER,
    GL_REFERENCED_BY_TESS_EVALUATION_SHADER, GL_REFERENCED_BY_GEOMETRY_SHADER,
    GL_REFERENCED_BY_FRAGMENT_SHADER,        GL_REFERENCED_BY_COMPUTE_SHADER,
};

constexpr Interfaces kMembers = {Uniform, BufferVariable};
constexpr Interfaces kVaryings = {Input, Output};
constexpr Interfaces kVariables = kMembers | kVaryings | CapturedVarying;
constexpr Interfaces kShaderBuffers = {UniformBlock, CounterBuffer, StorageBlock};
constexpr Interfaces kBuffers = kShaderBuffers | CaptureBuffer;
constexpr Interfaces kNamed =
    kVariables | Interfaces{UniformBlock, StorageBlock, Subroutine, SubroutineUniform};
constexpr Interfaces kLocated = kVaryings | Interfaces{Uniform, SubroutineUniform};
constexpr Interfaces kReferenced = kMembers | kVaryings | kShaderBuffers;

// OpenGL 4.6, table 7.2, less the references.
constexpr std::pair<GLenum, Interfaces> kProperties[] = {
    {GL_NAME_LENGTH, kNamed},
    {GL_TYPE, kVariables},
    {GL_ARRAY_SIZE, kVariables | SubroutineUniform},
    {GL_OFFSET, kMembers | CapturedVarying},
    {GL_BLOCK_INDEX, kMembers},
    {GL_ARRAY_STRIDE, kMembers},
    {GL_MATRIX_STRIDE, kMembers},
    {GL_IS_ROW_MAJOR, kMembers},
    {GL_ATOMIC_COUNTER_BUFFER_INDEX, Uniform},
    {GL_BUFFER_BINDING, kBuffers},
    {GL_BUFFER_DATA_SIZE, kShaderBuffers},
    {GL_NUM_ACTIVE_VARIABLES, kBuffers},
    {GL_ACTIVE_VARIABLES, kBuffers},
    {GL_NUM_COMPATIBLE_SUBROUTINES, SubroutineUniform},
    {GL_COMPATIBLE_SUBROUTINES, SubroutineUniform},
    {GL_TOP_LEVEL_ARRAY_SIZE, BufferVariable},
    {GL_TOP_LEVEL_ARRAY_STRIDE, BufferVariable},
    {GL_LOCATION, kLocated},
    {GL_LOCATION_INDEX, Output},
    {GL_IS_PER_PATCH, kVaryings},
    {GL_LOCATION_COMPONENT, kVaryings},
    {GL_TRANSFORM_FEEDBACK_BUFFER_INDEX, CapturedVarying},
    {GL_TRANSFORM_FEEDBACK_BUFFER_STRIDE, CaptureBuffer},
};

// Empty if it is no property.
Interfaces interfaces_with(GLenum property) {
    if (std::ranges::count(kReferences, property))
        return kReferenced;
    const auto* row = std::ranges::find(kProperties, property, &std::pair<GLenum, Interfaces>::first);
    return row == std::end(kProperties) ? Interfaces() : row->second;
}

// Throws unless the interface is of one of the kinds.
ResourceList open_list(Context& context, GLuint program_name, GLenum token,
                       Interfaces kinds = Interfaces::all()) {
    const Program& program = get_program(context, program_name);
    const GLenum* found = std::ranges::find(kInterfaceTokens, token);
    const bool is_known = token != GL_NONE && context.profile.knows(token) &&
                          !(token == GL_TRANSFORM_FEEDBACK_BUFFER && context.profile.is_es());
    if (found == std::end(kInterfaceTokens) || !is_known)
        invalid_enum("program interface", token);
    const ResourceList list(program, static_cast<Interface>(found - kInterfaceTokens));
    if (!kinds.has(list.kind()))
        invalid_enum("program interface for this query", token);
    return list;
}

GLint interface_parameter(const ResourceList& list, GLenum pname) {
    const auto only_for = [&](Interfaces kinds) {
        if (!kinds.has(list.kind()))
            invalid_operation("the interface has no %s", token_name(pname).c_str());
    };
    switch (pname) {
    case GL_ACTIVE_RESOURCES: return list.size();
    case GL_MAX_NAME_LENGTH: only_for(kNamed); return list.longest_name();
    case GL_MAX_NUM_ACTIVE_VARIABLES: only_for(kBuffers); return list.most_members();
    case GL_MAX_NUM_COMPATIBLE_SUBROUTINES: only_for(SubroutineUniform); return list.most_members();
    default: invalid_enum("pname", pname);
    }
}

} // namespace

void ResourceList::check_property(const Context& context, GLenum property) const {
    const Interfaces interfaces = interfaces_with(property);
    if (interfaces.empty() || !context.profile.knows(property))
        invalid_enum("property", property);
    if (!interfaces.has(kind()))
        invalid_operation("the interface has no %s", token_name(property).c_str());
}

GLint ResourceList::value(const linker::Resource& resource, GLenum property) const {
    const bool is_counter = resource.type && resource.type->kind == ir::Type::Kind::AtomicCounter;
    switch (property) {
    case GL_NAME_LENGTH: return resource.name.size() + 1;
    case GL_TYPE: return resource.type ? type_token(*resource.type) : GL_NONE;
    case GL_ARRAY_SIZE: return resource.count;
    case GL_OFFSET: return resource.offset;
    case GL_BLOCK_INDEX: return is_counter ? -1 : resource.buffer;
    case GL_ARRAY_STRIDE: return resource.array_stride;
    case GL_MATRIX_STRIDE: return resource.buffer < 0 ? -1 : resource.type->stride;
    case GL_IS_ROW_MAJOR: return resource.type->row_major;
    case GL_ATOMIC_COUNTER_BUFFER_INDEX: return is_counter ? resource.buffer : -1;
    case GL_BUFFER_BINDING: return which_ == CaptureBuffer ? resource.location : binding(resource);
    case GL_BUFFER_DATA_SIZE:
    case GL_TRANSFORM_FEEDBACK_BUFFER_STRIDE: return resource.size;
    case GL_NUM_ACTIVE_VARIABLES:
    case GL_NUM_COMPATIBLE_SUBROUTINES: return resource.members.size();
    case GL_TOP_LEVEL_ARRAY_SIZE: return resource.top_level_count;
    case GL_TOP_LEVEL_ARRAY_STRIDE: return resource.top_level_stride;
    case GL_LOCATION: return resource.location;
    case GL_LOCATION_INDEX:
        return resource.stages.has(ir::Stage::Fragment) && resource.location >= 0 ? resource.blend_index : -1;
    case GL_IS_PER_PATCH: return resource.patch;
    case GL_LOCATION_COMPONENT: return resource.component;
    case GL_TRANSFORM_FEEDBACK_BUFFER_INDEX: return resource.buffer;
    default:
        return resource.stages.has(
            static_cast<ir::Stage>(std::ranges::find(kReferences, property) - kReferences));
    }
}

std::vector<GLint> ResourceList::values(const linker::Resource& resource, GLenum property) const {
    if (property == GL_ACTIVE_VARIABLES || property == GL_COMPATIBLE_SUBROUTINES)
        return {resource.members.begin(), resource.members.end()};
    return {value(resource, property)};
}

void api::GetProgramInterfaceiv(Context& context, GLuint program, GLenum interface, GLenum pname,
                                GLint* value) {
    const ResourceList list = open_list(context, program, interface);
    store_result(value, interface_parameter(list, context.profile.knows(pname) ? pname : GL_NONE));
}

GLuint api::GetProgramResourceIndex(Context& context, GLuint program, GLenum interface, const GLchar* name) {
    return or_minus_one(context,
                        [&] { return open_list(context, program, interface, kNamed).find_index(name); });
}

void api::GetProgramResourceName(Context& context, GLuint program, GLenum interface, GLuint index,
                                 GLsizei capacity, GLsizei* length, GLchar* name) {
    return_string(open_list(context, program, interface, kNamed).at(index).name, capacity, length, name);
}

void api::GetProgramResourceiv(Context& context, GLuint program, GLenum interface, GLuint index,
                               GLsizei count, const GLenum* properties, GLsizei capacity, GLsizei* length,
                               GLint* values) {
    const ResourceList list = open_list(context, program, interface);
    if (count <= 0 || !properties)
        invalid_value("no property is asked for");
    check_not_negative("bufSize", capacity);
    const linker::Resource& resource = list.at(index);
    std::vector<GLint> all;
    for (const GLenum property : std::span(properties, count)) {
        list.check_property(context, property);
        std::ranges::copy(list.values(resource, property), std::back_inserter(all));
    }
    const GLsizei returned = values ? std::min<size_t>(capacity, all.size()) : 0;
    std::copy_n(all.begin(), returned, values);
    store_result(length, returned);
}

GLint api::GetProgramResourceLocation(Context& context, GLuint program, GLenum interface,
                                      const GLchar* name) {
    return or_minus_one(context, [&] {
        get_linked_program(context, program);
        return open_list(context, program, interface, kLocated).find_location(name);
    });
}

GLint api::GetProgramResourceLocationIndex(Context& context, GLuint program, GLenum interface,
                                           const GLchar* name) {
    return or_minus_one(context, [&] {
        get_linked_program(context, program);
        return open_list(context, program, interface, Output).find_blend_index(name);
    });
}

} // namespace tepui::gl
