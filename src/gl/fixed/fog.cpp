#include "gl/context/context.h"
#include "gl/state/value.h"

namespace tepui::gl {
namespace {

void set_fog(Context& context, GLenum name, const Arguments& value) {
    FogState& fog = context.state.fog;
    switch (context.profile.knows(name) ? name : GL_NONE) {
    case GL_FOG_MODE: fog.mode = one_of("fog mode", value.token(), {GL_LINEAR, GL_EXP, GL_EXP2}); break;
    case GL_FOG_COLOR: fog.color = value.color(); break;
    case GL_FOG_DENSITY: fog.density = value.not_negative(); break;
    case GL_FOG_START: fog.start = value.number(); break;
    case GL_FOG_END: fog.end = value.number(); break;
    case GL_FOG_INDEX: fog.index = value.number(); break;
    case GL_FOG_COORD_SRC:
        fog.coordinate_source = one_of("fog source", value.token(), {GL_FOG_COORD, GL_FRAGMENT_DEPTH});
        break;
    case GL_FOG_DISTANCE_MODE_NV:
        fog.distance_mode =
            one_of("distance", value.token(), {GL_EYE_RADIAL_NV, GL_EYE_PLANE, GL_EYE_PLANE_ABSOLUTE_NV});
        break;
    default: invalid_enum("fog parameter", name);
    }
    context.dirty |= {Dirty::FixedFunction, Dirty::BuiltinUniforms};
}

} // namespace

void api::Fogf(Context& context, GLenum name, GLfloat value) {
    set_fog(context, name, value);
}

void api::Fogfv(Context& context, GLenum name, const GLfloat* values) {
    set_fog(context, name, values);
}

void api::Fogi(Context& context, GLenum name, GLint value) {
    set_fog(context, name, value);
}

void api::Fogiv(Context& context, GLenum name, const GLint* values) {
    set_fog(context, name, values);
}

} // namespace tepui::gl
