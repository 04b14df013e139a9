#include "gl/state/get.h"
#include "gl/context/objects.h"
#include "gl/context/shader_limits.h"

namespace tepui::gl {

std::optional<Value> get_program_state(Context& context, GLenum name) {
    const glsl::Limits limits = shader_limits(context);
    switch (name) {
    case GL_CURRENT_PROGRAM: return name_of(context.programs.current);
    case GL_MAX_VERTEX_ATTRIBS: return limits.vertex_attribs;
    case GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS: return limits.combined_texture_units;
    case GL_MAX_TEXTURE_IMAGE_UNITS: return limits.fragment_texture_units;
    case GL_MAX_VERTEX_TEXTURE_IMAGE_UNITS: return limits.vertex_texture_units;
    case GL_MAX_VERTEX_UNIFORM_COMPONENTS: return limits.vertex_uniform_components;
    case GL_MAX_VERTEX_UNIFORM_VECTORS: return limits.vertex_uniform_components / 4;
    case GL_MAX_FRAGMENT_UNIFORM_COMPONENTS: return limits.fragment_uniform_components;
    case GL_MAX_FRAGMENT_UNIFORM_VECTORS: return limits.fragment_uniform_components / 4;
    case GL_MAX_VARYING_FLOATS: return limits.varying_components;
    case GL_MAX_VARYING_VECTORS: return limits.varying_components / 4;
    case GL_SHADER_COMPILER: return true;
    case GL_NUM_SHADER_BINARY_FORMATS: return 0;
    case GL_SHADER_BINARY_FORMATS: return Value{};
    default: return {};
    }
}

std::optional<Value> get_program_state(Context& context, GLenum name, GLuint index) {
    if (name != GL_MAX_COMPUTE_WORK_GROUP_COUNT && name != GL_MAX_COMPUTE_WORK_GROUP_SIZE)
        return {};
    const glsl::Limits limits = shader_limits(context);
    check_index("the dimension", index, limits.workgroup_size.size());
    return (name == GL_MAX_COMPUTE_WORK_GROUP_COUNT ? limits.workgroup_count : limits.workgroup_size)[index];
}

} // namespace tepui::gl
