#include "gl/fixed/color_clamp.h"
#include "gl/state/enable.h"
#include "gl/state/value.h"

namespace tepui::gl {
namespace {

GLenum checked_function(GLenum function, bool is_rgb) {
    if (is_rgb && (function == GL_DOT3_RGB || function == GL_DOT3_RGBA || function == GL_DOT3_RGB_EXT ||
                   function == GL_DOT3_RGBA_EXT))
        return function;
    return one_of("combiner function", function,
                  {GL_REPLACE, GL_MODULATE, GL_ADD, GL_ADD_SIGNED, GL_INTERPOLATE, GL_SUBTRACT,
                   GL_MODULATE_ADD_ATI, GL_MODULATE_SIGNED_ADD_ATI, GL_MODULATE_SUBTRACT_ATI});
}

GLenum checked_source(GLenum source) {
    if (source - GL_TEXTURE0 < kMaxTextureCoords)
        return source;
    return one_of("combiner source", source,
                  {GL_TEXTURE, GL_CONSTANT, GL_PRIMARY_COLOR, GL_PREVIOUS, GL_ZERO, GL_ONE});
}

float checked_scale(float scale) {
    if (scale != 1 && scale != 2 && scale != 4)
        invalid_value("the scale is %g, and must be 1, 2 or 4", scale);
    return scale;
}

// Where a combiner's source or operand is kept; throws for any other name.
GLenum& combiner_argument(TextureEnvironment& environment, GLenum name) {
    const std::pair<GLenum, std::array<GLenum, kCombinerArguments>*> groups[] = {
        {GL_SRC0_RGB, &environment.rgb.sources},
        {GL_SRC0_ALPHA, &environment.alpha.sources},
        {GL_OPERAND0_RGB, &environment.rgb.operands},
        {GL_OPERAND0_ALPHA, &environment.alpha.operands},
    };
    for (const auto& [first, values] : groups) {
        if (name - first < kCombinerArguments)
            return (*values)[name - first];
    }
    invalid_enum("texture environment parameter", name);
}

void change(TextureEnvironment& environment, GLenum name, const Arguments& value) {
    switch (name) {
    case GL_TEXTURE_ENV_COLOR: environment.color = value.color(); return;
    case GL_COMBINE_RGB: environment.rgb.function = checked_function(value.token(), true); return;
    case GL_COMBINE_ALPHA: environment.alpha.function = checked_function(value.token(), false); return;
    case GL_RGB_SCALE: environment.rgb.scale = checked_scale(value.number()); return;
    case GL_ALPHA_SCALE: environment.alpha.scale = checked_scale(value.number()); return;
    case GL_TEXTURE_ENV_MODE:
        environment.mode =
            one_of("mode", value.token(),
                   {GL_MODULATE, GL_REPLACE, GL_DECAL, GL_BLEND, GL_ADD, GL_COMBINE, GL_COMBINE4_NV});
        return;
    }
    GLenum& argument = combiner_argument(environment, name);
    const GLenum first_operand = name < GL_OPERAND0_ALPHA ? GL_SRC_COLOR : GL_SRC_ALPHA;
    argument = name < GL_OPERAND0_RGB
                   ? checked_source(value.token())
                   : in_range("operand", value.token(), first_operand, GL_ONE_MINUS_SRC_ALPHA);
}

void check_names(GLenum target, GLenum name) {
    one_of("environment", target, {GL_TEXTURE_ENV, GL_TEXTURE_FILTER_CONTROL, GL_POINT_SPRITE});
    if (target != GL_TEXTURE_ENV)
        one_of("parameter", name,
               {target == GL_POINT_SPRITE ? GLenum{GL_COORD_REPLACE} : GL_TEXTURE_LOD_BIAS});
}

void set_environment(Context& context, GLenum target, GLenum name, const Arguments& value) {
    check_names(target, name);
    if (target == GL_TEXTURE_FILTER_CONTROL)
        return context.update(context.state.texture.lod_bias[context.state.texture.active_unit],
                              value.number(), Dirty::Textures);
    TextureEnvironment& environment = active_fixed_unit(context).environment;
    if (target == GL_POINT_SPRITE) {
        check_index("the value", value.token(), 2);
        environment.coord_replace = value.boolean();
    } else {
        // Each API has its own part of the tokens.
        if (!context.profile.knows(name))
            invalid_enum("texture environment parameter", name);
        change(environment, name, value);
    }
    context.dirty |= {Dirty::FixedFunction, Dirty::BuiltinUniforms};
}

Value environment_parameter(Context& context, GLenum target, GLenum name) {
    check_names(target, name);
    if (target == GL_TEXTURE_FILTER_CONTROL)
        return context.state.texture.lod_bias[context.state.texture.active_unit];
    TextureEnvironment& environment = active_fixed_unit(context).environment;
    if (target == GL_POINT_SPRITE)
        return environment.coord_replace;
    switch (name) {
    case GL_TEXTURE_ENV_MODE: return environment.mode;
    case GL_TEXTURE_ENV_COLOR: return Value::normalized(as_clamped(context, environment.color));
    case GL_COMBINE_RGB: return environment.rgb.function;
    case GL_COMBINE_ALPHA: return environment.alpha.function;
    case GL_RGB_SCALE: return environment.rgb.scale;
    case GL_ALPHA_SCALE: return environment.alpha.scale;
    default: return combiner_argument(environment, name);
    }
}

} // namespace

void api::TexEnvf(Context& context, GLenum target, GLenum name, GLfloat value) {
    set_environment(context, target, name, value);
}

void api::TexEnvfv(Context& context, GLenum target, GLenum name, const GLfloat* values) {
    set_environment(context, target, name, values);
}

void api::GetTexEnvfv(Context& context, GLenum target, GLenum name, GLfloat* values) {
    environment_parameter(context, target, name).store(values);
}

void api::TexEnvi(Context& context, GLenum target, GLenum name, GLint value) {
    set_environment(context, target, name, value);
}

void api::TexEnviv(Context& context, GLenum target, GLenum name, const GLint* values) {
    set_environment(context, target, name, values);
}

void api::GetTexEnviv(Context& context, GLenum target, GLenum name, GLint* values) {
    environment_parameter(context, target, name).store(values);
}

} // namespace tepui::gl
