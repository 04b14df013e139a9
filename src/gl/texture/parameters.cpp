#include "gl/context/context.h"
#include "gl/state/translate.h"
#include "gl/state/value.h"
#include "gl/texture/texture.h"

namespace tepui::gl {
namespace {

GLenum known_token(const Context& context, const Arguments& arguments) {
    const GLenum token = arguments.token();
    if (!context.profile.knows(token))
        invalid_enum("value", token);
    return token;
}

GLenum checked_wrap(const Context& context, const Texture& texture, const Arguments& arguments) {
    const GLenum mode = known_token(context, arguments);
    wrap_mode(mode);
    if (texture.target == TextureTarget::Rectangle)
        one_of("wrap mode for a rectangle", mode, {GL_CLAMP, GL_CLAMP_TO_EDGE, GL_CLAMP_TO_BORDER});
    return mode;
}

GLenum checked_min_filter(const Texture& texture, GLenum filter) {
    if (texture.target != TextureTarget::Rectangle && filter >= GL_NEAREST_MIPMAP_NEAREST &&
        filter <= GL_LINEAR_MIPMAP_LINEAR)
        return filter;
    return one_of("filter", filter, {GL_NEAREST, GL_LINEAR});
}

GLint checked_level(const Arguments& arguments) {
    check_not_negative("the level", arguments.integer());
    return arguments.integer();
}

GLenum checked_swizzle(GLenum channel) {
    swizzle_channel(channel);
    return channel;
}

void change(const Context& context, const Texture& texture, TextureParameters& state, GLenum name,
            const Arguments& arguments) {
    switch (context.profile.knows(name) ? name : GL_NONE) {
    case GL_TEXTURE_MIN_FILTER: state.min_filter = checked_min_filter(texture, arguments.token()); break;
    case GL_TEXTURE_MAG_FILTER:
        state.mag_filter = one_of("filter", arguments.token(), {GL_NEAREST, GL_LINEAR});
        break;
    case GL_TEXTURE_WRAP_S: state.wrap[0] = checked_wrap(context, texture, arguments); break;
    case GL_TEXTURE_WRAP_T: state.wrap[1] = checked_wrap(context, texture, arguments); break;
    case GL_TEXTURE_WRAP_R: state.wrap[2] = checked_wrap(context, texture, arguments); break;
    case GL_TEXTURE_BORDER_COLOR: state.border_color = arguments.color(); break;
    case GL_TEXTURE_MIN_LOD: state.min_lod = arguments.number(); break;
    case GL_TEXTURE_MAX_LOD: state.max_lod = arguments.number(); break;
    case GL_TEXTURE_LOD_BIAS: state.lod_bias = arguments.number(); break;
    case GL_TEXTURE_MAX_LEVEL: state.max_level = checked_level(arguments); break;
    case GL_TEXTURE_PRIORITY: state.priority = saturate(arguments.number()); break;
    case GL_GENERATE_MIPMAP: state.generate_mipmap = arguments.boolean(); break;
    case GL_TEXTURE_BASE_LEVEL:
        state.base_level = checked_level(arguments);
        if (state.base_level != 0 && texture.target == TextureTarget::Rectangle)
            invalid_operation("a rectangle has only level 0");
        break;
    case GL_TEXTURE_MAX_ANISOTROPY:
        state.max_anisotropy = arguments.number();
        if (!(state.max_anisotropy >= 1))
            invalid_value("the anisotropy is below 1");
        break;
    case GL_TEXTURE_COMPARE_MODE:
        state.compare_mode = one_of("compare mode", arguments.token(), {GL_NONE, GL_COMPARE_REF_TO_TEXTURE});
        break;
    case GL_TEXTURE_COMPARE_FUNC:
        state.compare_function = arguments.token();
        compare_op(state.compare_function);
        break;
    case GL_DEPTH_TEXTURE_MODE:
        state.depth_mode =
            one_of("depth mode", arguments.token(), {GL_LUMINANCE, GL_INTENSITY, GL_ALPHA, GL_RED});
        break;
    case GL_TEXTURE_SWIZZLE_R:
    case GL_TEXTURE_SWIZZLE_G:
    case GL_TEXTURE_SWIZZLE_B:
    case GL_TEXTURE_SWIZZLE_A:
        state.swizzle[name - GL_TEXTURE_SWIZZLE_R] = checked_swizzle(arguments.token());
        break;
    case GL_TEXTURE_SWIZZLE_RGBA:
        for (unsigned channel = 0; channel < state.swizzle.size(); ++channel)
            state.swizzle[channel] = checked_swizzle(arguments.token(channel));
        break;
    default: invalid_enum("texture parameter", name);
    }
}

void set_parameter(Context& context, GLenum target, GLenum name, const Arguments& arguments) {
    Texture& texture = bound_texture(context, target);
    TextureParameters parameters = texture.parameters;
    change(context, texture, parameters, name, arguments);
    if (parameters == texture.parameters)
        return;
    texture.parameters = parameters;
    texture.invalidate(context);
}

Value parameter(Context& context, GLenum target, GLenum name) {
    const TextureParameters& state = bound_texture(context, target).parameters;
    switch (context.profile.knows(name) ? name : GL_NONE) {
    case GL_TEXTURE_MIN_FILTER: return state.min_filter;
    case GL_TEXTURE_MAG_FILTER: return state.mag_filter;
    case GL_TEXTURE_WRAP_S: return state.wrap[0];
    case GL_TEXTURE_WRAP_T: return state.wrap[1];
    case GL_TEXTURE_WRAP_R: return state.wrap[2];
    case GL_TEXTURE_BORDER_COLOR: return Value::normalized(state.border_color);
    case GL_TEXTURE_MIN_LOD: return state.min_lod;
    case GL_TEXTURE_MAX_LOD: return state.max_lod;
    case GL_TEXTURE_LOD_BIAS: return state.lod_bias;
    case GL_TEXTURE_BASE_LEVEL: return state.base_level;
    case GL_TEXTURE_MAX_LEVEL: return state.max_level;
    case GL_TEXTURE_PRIORITY: return Value::normalized(state.priority);
    case GL_TEXTURE_RESIDENT: return true;
    case GL_GENERATE_MIPMAP: return state.generate_mipmap;
    case GL_TEXTURE_MAX_ANISOTROPY: return state.max_anisotropy;
    case GL_TEXTURE_COMPARE_MODE: return state.compare_mode;
    case GL_TEXTURE_COMPARE_FUNC: return state.compare_function;
    case GL_DEPTH_TEXTURE_MODE: return state.depth_mode;
    case GL_TEXTURE_SWIZZLE_R:
    case GL_TEXTURE_SWIZZLE_G:
    case GL_TEXTURE_SWIZZLE_B:
    case GL_TEXTURE_SWIZZLE_A: return state.swizzle[name - GL_TEXTURE_SWIZZLE_R];
    case GL_TEXTURE_SWIZZLE_RGBA: return state.swizzle;
    default: invalid_enum("texture parameter", name);
    }
}

struct ComponentQueries {
    GLenum component, size, type;
};
constexpr ComponentQueries kComponentQueries[] = {
    {GL_RED, GL_TEXTURE_RED_SIZE, GL_TEXTURE_RED_TYPE},
    {GL_GREEN, GL_TEXTURE_GREEN_SIZE, GL_TEXTURE_GREEN_TYPE},
    {GL_BLUE, GL_TEXTURE_BLUE_SIZE, GL_TEXTURE_BLUE_TYPE},
    {GL_ALPHA, GL_TEXTURE_ALPHA_SIZE, GL_TEXTURE_ALPHA_TYPE},
    {GL_LUMINANCE, GL_TEXTURE_LUMINANCE_SIZE, GL_TEXTURE_LUMINANCE_TYPE},
    {GL_INTENSITY, GL_TEXTURE_INTENSITY_SIZE, GL_TEXTURE_INTENSITY_TYPE},
    {GL_DEPTH, GL_TEXTURE_DEPTH_SIZE, GL_TEXTURE_DEPTH_TYPE},
    {GL_STENCIL, GL_TEXTURE_STENCIL_SIZE, GL_TEXTURE_STENCIL_SIZE},
};

Value level_parameter(Context& context, GLenum token, GLint level, GLenum name) {
    const ImageTarget target = bound_image_target(context, token, 0, true);
    check_level(context, target.texture.target, level);
    const Image& image = target.texture.image(target.face, level);
    const auto with_border = [&](uint32_t size, unsigned axis) {
        return size + (axis < describe(target.texture.target).dimensions ? 2 * image.border : 0);
    };
    for (const ComponentQueries& queries : kComponentQueries) {
        if (name == queries.size)
            return image.channel(queries.component).bits;
        if (name == queries.type && context.profile.knows(name))
            return component_type(image.channel(queries.component));
    }
    switch (name) {
    case GL_TEXTURE_WIDTH: return with_border(image.extent.width, 0);
    case GL_TEXTURE_HEIGHT: return with_border(image.extent.height, 1);
    case GL_TEXTURE_DEPTH: return with_border(image.extent.depth, 2);
    case GL_TEXTURE_BORDER: return image.border;
    case GL_TEXTURE_INTERNAL_FORMAT: return image.is_defined() ? image.internal_format : GL_RGBA;
    case GL_TEXTURE_COMPRESSED: return image.is_compressed;
    case GL_TEXTURE_COMPRESSED_IMAGE_SIZE: invalid_operation("the image is not compressed");
    default: invalid_enum("level parameter", name);
    }
}

} // namespace

void api::TexParameterf(Context& context, GLenum target, GLenum name, GLfloat value) {
    set_parameter(context, target, name, value);
}

void api::TexParameteri(Context& context, GLenum target, GLenum name, GLint value) {
    set_parameter(context, target, name, value);
}

void api::TexParameterfv(Context& context, GLenum target, GLenum name, const GLfloat* values) {
    set_parameter(context, target, name, values);
}

void api::TexParameteriv(Context& context, GLenum target, GLenum name, const GLint* values) {
    set_parameter(context, target, name, values);
}

void api::GetTexParameterfv(Context& context, GLenum target, GLenum name, GLfloat* values) {
    parameter(context, target, name).store(values);
}

void api::GetTexParameteriv(Context& context, GLenum target, GLenum name, GLint* values) {
    parameter(context, target, name).store(values);
}

void api::GetTexLevelParameterfv(Context& context, GLenum target, GLint level, GLenum name, GLfloat* values) {
    level_parameter(context, target, level, name).store(values);
}

void api::GetTexLevelParameteriv(Context& context, GLenum target, GLint level, GLenum name, GLint* values) {
    level_parameter(context, target, level, name).store(values);
}

} // namespace tepui::gl
