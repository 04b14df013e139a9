#include "gl/state/get.h"
#include "gl/context/objects.h"
#include "gl/pixel/transfer.h"
#include "gl/texture/texture.h"

namespace tepui::gl {
namespace {

std::optional<Value> find_in_families(Context& context, GLenum name) {
    if (const GLint* value = find_pixel_store(context, name))
        return *value;
    for (const Ref<Texture>& texture : context.texture_units[context.state.texture.active_unit]) {
        if (name == describe(texture->target).binding)
            return texture->name;
    }
    return {};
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
    case GL_MAX_TEXTURE_LOD_BIAS: return capabilities.max_lod_bias;
    case GL_MAX_TEXTURE_MAX_ANISOTROPY: return capabilities.max_anisotropy;
    case GL_NUM_COMPRESSED_TEXTURE_FORMATS: return compressed_formats(context.profile).size();
    default: return find_in_families(context, name);
    }
}

std::optional<Value> get_texture_state(Context&, GLenum, GLuint) {
    return {};
}

} // namespace tepui::gl
