#include "gl/fixed/padded.h"
#include "gl/state/enable.h"
#include "gl/state/value.h"

namespace tepui::gl {
namespace {

// ES sets three coordinates at once, and only to follow a direction.
unsigned coordinate_index(const Context& context, GLenum coordinate, GLenum name) {
    if (!context.profile.is_es())
        return in_range("coordinate", coordinate, GL_S, GL_Q) - GL_S;
    one_of("coordinate", coordinate, {GL_TEXTURE_GEN_STR_OES});
    one_of("texture generation parameter", name, {GL_TEXTURE_GEN_MODE});
    return 0;
}

GLenum checked_mode(GLenum coordinate, GLenum mode) {
    const bool is_direction = mode == GL_REFLECTION_MAP || mode == GL_NORMAL_MAP;
    if ((mode == GL_SPHERE_MAP && coordinate <= GL_T) || (is_direction && coordinate <= GL_R))
        return mode;
    return one_of("mode for this coordinate", mode, {GL_OBJECT_LINEAR, GL_EYE_LINEAR});
}

void set_generation(Context& context, GLenum coordinate, GLenum name, const Arguments& value) {
    TextureGeneration& generation = active_fixed_unit(context).generation;
    const unsigned index = coordinate_index(context, coordinate, name);
    switch (name) {
    case GL_TEXTURE_GEN_MODE:
        if (context.profile.is_es())
            generation.modes.fill(one_of("mode", value.token(), {GL_REFLECTION_MAP, GL_NORMAL_MAP}));
        else
            generation.modes[index] = checked_mode(coordinate, value.token());
        break;
    case GL_OBJECT_PLANE: generation.object_planes[index] = value.vec4(); break;
    case GL_EYE_PLANE:
        generation.eye_planes[index] = transform_plane(context.matrices.modelview.top, value.vec4());
        break;
    default: invalid_enum("texture generation parameter", name);
    }
    context.dirty |= {Dirty::FixedFunction, Dirty::BuiltinUniforms};
}

Value generation_parameter(Context& context, GLenum coordinate, GLenum name) {
    const TextureGeneration& generation = active_fixed_unit(context).generation;
    const unsigned index = coordinate_index(context, coordinate, name);
    switch (name) {
    case GL_TEXTURE_GEN_MODE: return generation.modes[index];
    case GL_OBJECT_PLANE: return generation.object_planes[index];
    case GL_EYE_PLANE: return generation.eye_planes[index];
    default: invalid_enum("texture generation parameter", name);
    }
}

} // namespace

void api::TexGenf(Context& context, GLenum coordinate, GLenum name, GLfloat value) {
    set_generation(context, coordinate, name, padded(value).data());
}

void api::TexGenfv(Context& context, GLenum coordinate, GLenum name, const GLfloat* values) {
    set_generation(context, coordinate, name, values);
}

void api::GetTexGenfv(Context& context, GLenum coordinate, GLenum name, GLfloat* values) {
    generation_parameter(context, coordinate, name).store(values);
}

void api::TexGeni(Context& context, GLenum coordinate, GLenum name, GLint value) {
    set_generation(context, coordinate, name, padded(value).data());
}

void api::TexGeniv(Context& context, GLenum coordinate, GLenum name, const GLint* values) {
    set_generation(context, coordinate, name, values);
}

void api::GetTexGeniv(Context& context, GLenum coordinate, GLenum name, GLint* values) {
    generation_parameter(context, coordinate, name).store(values);
}

void api::TexGend(Context& context, GLenum coordinate, GLenum name, GLdouble value) {
    set_generation(context, coordinate, name, padded(value).data());
}

void api::TexGendv(Context& context, GLenum coordinate, GLenum name, const GLdouble* values) {
    set_generation(context, coordinate, name, values);
}

void api::GetTexGendv(Context& context, GLenum coordinate, GLenum name, GLdouble* values) {
    generation_parameter(context, coordinate, name).store(values);
}

} // namespace tepui::gl
