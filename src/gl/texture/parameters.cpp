#include "gl/context/context.h"
#include "gl/state/translate.h"
#include "gl/texture/texture.h"

#include <algorithm>

namespace tepui::gl {
namespace {

// A texture, and the error for a parameter that its target rules out, which depends on how it was found.
struct Subject {
    Texture& texture;
    GLenum target_error;

    [[noreturn]] void refuse(const char* what) const {
        fail(target_error, "a %s has no %s", token_name(texture.info().token).c_str(), what);
    }
};

Subject with_parameters(const Subject& subject) {
    if (subject.texture.target == TextureTarget::Buffer)
        subject.refuse("parameters");
    return subject;
}

Subject bound(Context& context, GLenum target) {
    return with_parameters({bound_texture(context, target), GL_INVALID_ENUM});
}

Subject named(const Context& context, GLuint texture) {
    return with_parameters({named_texture(context, texture), GL_INVALID_OPERATION});
}

GLint checked_level(const Arguments& arguments) {
    check_not_negative("the level", arguments.integer());
    return arguments.integer();
}

GLenum checked_swizzle(GLenum channel) {
    swizzle_channel(channel);
    return channel;
}

// The name, or GL_NONE if the context lacks it as a parameter.
GLenum known_name(const Profile& profile, GLenum name) {
    return profile.knows(name) && !(name == GL_TEXTURE_SWIZZLE_RGBA && profile.is_es()) ? name : GL_NONE;
}

void check_sampler_state(const Texture& texture, const SamplerParameters& state) {
    if (texture.info().has_mipmaps())
        return;
    one_of("filter without mipmaps", state.min_filter, {GL_NEAREST, GL_LINEAR});
    for (const GLenum mode : state.wrap) {
        if (texture.target == TextureTarget::External)
            one_of("wrap mode for an external texture", mode, {GL_CLAMP_TO_EDGE});
        one_of("wrap mode for a rectangle", mode, {GL_CLAMP, GL_CLAMP_TO_EDGE, GL_CLAMP_TO_BORDER});
    }
}

void change(const Context& context, const Subject& subject, TextureParameters& state, GLenum name,
            const ParameterValues& values) {
    const Texture& texture = subject.texture;
    if (texture.info().is_multisampled() && find_sampler_parameter(context, state, name))
        subject.refuse("sampler state");
    if (set_sampler_parameter(context, state, name, values))
        return check_sampler_state(texture, state);
    switch (known_name(context.profile, name)) {
    case GL_TEXTURE_MAX_LEVEL: state.max_level = checked_level(values); break;
    case GL_TEXTURE_PRIORITY: state.priority = saturate(values.number()); break;
    case GL_GENERATE_MIPMAP: state.generate_mipmap = values.boolean(); break;
    case GL_TEXTURE_BASE_LEVEL:
        state.base_level = checked_level(values);
        if (state.base_level != 0 && !texture.info().has_mipmaps())
            invalid_operation("a %s has only level 0", token_name(texture.info().token).c_str());
        break;
    case GL_DEPTH_TEXTURE_MODE:
        state.depth_mode =
            one_of("depth mode", values.token(), {GL_LUMINANCE, GL_INTENSITY, GL_ALPHA, GL_RED});
        break;
    case GL_DEPTH_STENCIL_TEXTURE_MODE:
        state.sampled_aspect = one_of("aspect", values.token(), {GL_DEPTH_COMPONENT, GL_STENCIL_INDEX});
        break;
    case GL_TEXTURE_SWIZZLE_R:
    case GL_TEXTURE_SWIZZLE_G:
    case GL_TEXTURE_SWIZZLE_B:
    case GL_TEXTURE_SWIZZLE_A:
        state.swizzle[name - GL_TEXTURE_SWIZZLE_R] = checked_swizzle(values.token());
        break;
    case GL_TEXTURE_SWIZZLE_RGBA:
        for (unsigned channel = 0; channel < state.swizzle.size(); ++channel)
            state.swizzle[channel] = checked_swizzle(values.token(channel));
        break;
    case GL_TEXTURE_CROP_RECT_OES:
        for (unsigned index = 0; index < state.crop_rectangle.size(); ++index)
            state.crop_rectangle[index] = static_cast<GLint>(values.token(index));
        break;
    default: invalid_enum("texture parameter", name);
    }
}

void set_tiling(Texture& texture, GLenum tiling) {
    one_of("tiling", tiling, {GL_OPTIMAL_TILING_EXT, GL_LINEAR_TILING_EXT});
    if (texture.is_immutable())
        invalid_operation("texture %u is immutable", texture.name);
    texture.has_linear_tiling = tiling == GL_LINEAR_TILING_EXT;
}

void set_parameter(Context& context, const Subject& subject, GLenum name, const ParameterValues& values) {
    Texture& texture = subject.texture;
    if (known_name(context.profile, name) == GL_TEXTURE_TILING_EXT)
        return set_tiling(texture, values.token());
    TextureParameters parameters = texture.parameters;
    change(context, subject, parameters, name, values);
    if (parameters == texture.parameters)
        return;
    texture.parameters = parameters;
    // Desktop GL answers with the levels that an immutable texture uses.
    if (name == GL_TEXTURE_BASE_LEVEL && !context.profile.is_es())
        texture.parameters.base_level = static_cast<GLint>(texture.base_level());
    if (name == GL_TEXTURE_MAX_LEVEL && !context.profile.is_es())
        texture.parameters.max_level = static_cast<GLint>(texture.max_level());
    texture.invalidate(context);
}

Value parameter(const Context& context, const Subject& subject, GLenum name) {
    const Texture& texture = subject.texture;
    const TextureParameters& state = texture.parameters;
    if (const std::optional<Value> value = find_sampler_parameter(context, state, name))
        return *value;
    switch (known_name(context.profile, name)) {
    case GL_TEXTURE_BASE_LEVEL: return state.base_level;
    case GL_TEXTURE_MAX_LEVEL: return state.max_level;
    case GL_TEXTURE_PRIORITY: return Value::normalized(state.priority);
    case GL_TEXTURE_RESIDENT: return true;
    case GL_GENERATE_MIPMAP: return state.generate_mipmap;
    case GL_DEPTH_TEXTURE_MODE: return state.depth_mode;
    case GL_DEPTH_STENCIL_TEXTURE_MODE: return state.sampled_aspect;
    case GL_TEXTURE_SWIZZLE_R:
    case GL_TEXTURE_SWIZZLE_G:
    case GL_TEXTURE_SWIZZLE_B:
    case GL_TEXTURE_SWIZZLE_A: return state.swizzle[name - GL_TEXTURE_SWIZZLE_R];
    case GL_TEXTURE_SWIZZLE_RGBA: return state.swizzle;
    case GL_TEXTURE_CROP_RECT_OES: return state.crop_rectangle;
    case GL_TEXTURE_TARGET: return texture.info().token;
    case GL_TEXTURE_IMMUTABLE_FORMAT: return texture.is_immutable();
    case GL_TEXTURE_IMMUTABLE_LEVELS: return texture.storage_levels;
    case GL_TEXTURE_VIEW_MIN_LEVEL: return texture.range.first_level;
    case GL_TEXTURE_VIEW_NUM_LEVELS: return texture.range.level_count;
    case GL_TEXTURE_VIEW_MIN_LAYER: return texture.range.first_layer;
    case GL_TEXTURE_VIEW_NUM_LAYERS: return texture.range.layer_count;
    case GL_TEXTURE_TILING_EXT:
        return texture.has_linear_tiling ? GL_LINEAR_TILING_EXT : GL_OPTIMAL_TILING_EXT;
    case GL_REQUIRED_TEXTURE_IMAGE_UNITS_OES: return 1;
    case GL_IMAGE_FORMAT_COMPATIBILITY_TYPE: return GL_IMAGE_FORMAT_COMPATIBILITY_BY_SIZE;
    default: invalid_enum("texture parameter", name);
    }
}

void get_integers(const Context& context, const Subject& subject, GLenum name, void* values) {
    store_integers(parameter(context, subject, name), subject.texture.parameters, name, values);
}

} // namespace

void api::TexParameterf(Context& context, GLenum target, GLenum name, GLfloat value) {
    set_parameter(context, bound(context, target), name, value);
}

void api::TexParameteri(Context& context, GLenum target, GLenum name, GLint value) {
    set_parameter(context, bound(context, target), name, value);
}

void api::TexParameterfv(Context& context, GLenum target, GLenum name, const GLfloat* values) {
    set_parameter(context, bound(context, target), name, values);
}

void api::TexParameteriv(Context& context, GLenum target, GLenum name, const GLint* values) {
    set_parameter(context, bound(context, target), name, values);
}

void api::TexParameterIiv(Context& context, GLenum target, GLenum name, const GLint* values) {
    set_parameter(context, bound(context, target), name, ParameterValues::integers(values));
}

void api::TexParameterIuiv(Context& context, GLenum target, GLenum name, const GLuint* values) {
    set_parameter(context, bound(context, target), name, ParameterValues::integers(values));
}

void api::GetTexParameterfv(Context& context, GLenum target, GLenum name, GLfloat* values) {
    parameter(context, bound(context, target), name).store(values);
}

void api::GetTexParameteriv(Context& context, GLenum target, GLenum name, GLint* values) {
    parameter(context, bound(context, target), name).store(values);
}

void api::GetTexParameterIiv(Context& context, GLenum target, GLenum name, GLint* values) {
    get_integers(context, bound(context, target), name, values);
}

void api::GetTexParameterIuiv(Context& context, GLenum target, GLenum name, GLuint* values) {
    get_integers(context, bound(context, target), name, values);
}

void api::TextureParameterf(Context& context, GLuint texture, GLenum name, GLfloat value) {
    set_parameter(context, named(context, texture), name, value);
}

void api::TextureParameteri(Context& context, GLuint texture, GLenum name, GLint value) {
    set_parameter(context, named(context, texture), name, value);
}

void api::TextureParameterfv(Context& context, GLuint texture, GLenum name, const GLfloat* values) {
    set_parameter(context, named(context, texture), name, values);
}

void api::TextureParameteriv(Context& context, GLuint texture, GLenum name, const GLint* values) {
    set_parameter(context, named(context, texture), name, values);
}

void api::TextureParameterIiv(Context& context, GLuint texture, GLenum name, const GLint* values) {
    set_parameter(context, named(context, texture), name, ParameterValues::integers(values));
}

void api::TextureParameterIuiv(Context& context, GLuint texture, GLenum name, const GLuint* values) {
    set_parameter(context, named(context, texture), name, ParameterValues::integers(values));
}

void api::GetTextureParameterfv(Context& context, GLuint texture, GLenum name, GLfloat* values) {
    parameter(context, named(context, texture), name).store(values);
}

void api::GetTextureParameteriv(Context& context, GLuint texture, GLenum name, GLint* values) {
    parameter(context, named(context, texture), name).store(values);
}

void api::GetTextureParameterIiv(Context& context, GLuint texture, GLenum name, GLint* values) {
    get_integers(context, named(context, texture), name, values);
}

void api::GetTextureParameterIuiv(Context& context, GLuint texture, GLenum name, GLuint* values) {
    get_integers(context, named(context, texture), name, values);
}

} // namespace tepui::gl
