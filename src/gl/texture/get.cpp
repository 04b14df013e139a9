#include "gl/state/get.h"
#include "gl/context/objects.h"
#include "gl/pixel/transfer.h"
#include "gl/texture/buffer_texture.h"
#include "gl/texture/image_unit.h"

namespace tepui::gl {
namespace {

std::optional<Value> find_binding(const Context& context, GLenum name, GLuint unit) {
    for (unsigned target = 0; target < kTextureTargetCount; ++target) {
        if (name == describe(static_cast<TextureTarget>(target)).binding) {
            check_index("the texture unit", unit, kMaxTextureUnits);
            return context.texture_units[unit][target]->name;
        }
    }
    if (name != GL_SAMPLER_BINDING)
        return {};
    check_index("the texture unit", unit, kMaxTextureUnits);
    return name_of(context.samplers[unit]);
}

std::optional<Value> find_in_families(Context& context, GLenum name) {
    if (const GLint* value = find_pixel_store(context, name))
        return *value;
    return find_binding(context, name, context.state.texture.active_unit);
}

} // namespace

std::optional<Value> get_texture_state(Context& context, GLenum name) {
    const State& state = context.state;
    const hal::Capabilities& capabilities = context.capabilities;
    switch (name) {
    case GL_ACTIVE_TEXTURE: return GL_TEXTURE0 + state.texture.active_unit;
    case GL_MAX_TEXTURE_SIZE: return capabilities.max_image_size;
    case GL_MAX_CUBE_MAP_TEXTURE_SIZE: return capabilities.max_image_size;
    case GL_MAX_RECTANGLE_TEXTURE_SIZE: return capabilities.max_image_size;
    case GL_MAX_3D_TEXTURE_SIZE: return capabilities.max_image_size_3d;
    case GL_MAX_ARRAY_TEXTURE_LAYERS: return capabilities.max_image_layers;
    case GL_MAX_TEXTURE_BUFFER_SIZE: return capabilities.max_texel_buffer_elements;
    case GL_TEXTURE_BUFFER_OFFSET_ALIGNMENT: return capabilities.buffer_alignment;
    case GL_TEXTURE_BUFFER_DATA_STORE_BINDING:
        return name_of(bound_texture(context, GL_TEXTURE_BUFFER).texels.buffer);
    case GL_TEXTURE_BUFFER_FORMAT_ARB:
        return describe_texels(context, bound_texture(context, GL_TEXTURE_BUFFER).texels).internal_format;
    case GL_NUM_DEVICE_UUIDS_EXT: return 1;
    case GL_MAX_IMAGE_UNITS: return kMaxImageUnits;
    case GL_MAX_PROGRAM_TEXTURE_GATHER_COMPONENTS_ARB: return 4;
    case GL_MAX_TEXTURE_LOD_BIAS: return capabilities.max_lod_bias;
    case GL_MAX_TEXTURE_MAX_ANISOTROPY: return capabilities.max_anisotropy;
    case GL_NUM_COMPRESSED_TEXTURE_FORMATS: return compressed_formats(context.profile).size();
    default: return find_in_families(context, name);
    }
}

std::optional<Value> get_texture_state(Context& context, GLenum name, GLuint index) {
    if (const std::optional<Value> value = find_image_unit_state(context, name, index))
        return value;
    return context.profile.is_es() ? std::nullopt : find_binding(context, name, index);
}

} // namespace tepui::gl
