#include "gl/context/context.h"
#include "gl/state/translate.h"
#include "gl/state/value.h"
#include "util/bits.h"

#include <algorithm>

namespace tepui::gl {
namespace {

constexpr DirtyFlags kPointState{Dirty::Raster, Dirty::BuiltinUniforms, Dirty::FixedFunction};

float positive(const char* what, float value) {
    if (!(value > 0))
        invalid_value("%s is %g, and must be above zero", what, value);
    return value;
}

void set_point_parameter(Context& context, GLenum name, const Arguments& arguments) {
    PointState& point = context.state.point;
    switch (context.profile.knows(name) ? name : GL_NONE) {
    case GL_POINT_SIZE_MIN: point.min_size = arguments.not_negative(); break;
    case GL_POINT_SIZE_MAX: point.max_size = arguments.not_negative(); break;
    case GL_POINT_FADE_THRESHOLD_SIZE: point.fade_threshold = arguments.not_negative(); break;
    case GL_POINT_DISTANCE_ATTENUATION: point.attenuation = arguments.vec3(); break;
    case GL_POINT_SPRITE_COORD_ORIGIN:
        point.sprite_origin = one_of("origin", arguments.token(), {GL_LOWER_LEFT, GL_UPPER_LEFT});
        break;
    default: invalid_enum("point parameter", name);
    }
    context.dirty |= kPointState;
}

} // namespace

void api::CullFace(Context& context, GLenum face) {
    face_bits(face);
    context.update(context.state.polygon.cull_face, face, Dirty::Raster);
}

void api::FrontFace(Context& context, GLenum winding) {
    context.update(context.state.polygon.front_face, one_of("winding", winding, {GL_CW, GL_CCW}),
                   Dirty::Raster);
}

void api::PolygonMode(Context& context, GLenum face, GLenum mode) {
    polygon_mode(mode);
    if (context.profile.is_core())
        one_of("face", face, {GL_FRONT_AND_BACK});
    for (const unsigned index : SetBits(face_bits(face)))
        context.update(context.state.polygon.modes[index], mode, {Dirty::Raster, Dirty::FixedFunction});
}

void api::PolygonOffsetClamp(Context& context, GLfloat factor, GLfloat units, GLfloat clamp) {
    context.update(context.state.polygon.offset_factor, factor, Dirty::Raster);
    context.update(context.state.polygon.offset_units, units, Dirty::Raster);
    context.update(context.state.polygon.offset_clamp, clamp, Dirty::Raster);
}

void api::PolygonOffset(Context& context, GLfloat factor, GLfloat units) {
    PolygonOffsetClamp(context, factor, units, 0);
}

void api::ProvokingVertex(Context& context, GLenum mode) {
    one_of("convention", mode, {GL_FIRST_VERTEX_CONVENTION, GL_LAST_VERTEX_CONVENTION});
    context.update(context.state.lighting.provoking_vertex, mode, Dirty::Raster);
}

void api::LineWidth(Context& context, GLfloat width) {
    if (width > 1 && context.options.forward_compatible)
        invalid_value("the width is %g, and a forward-compatible context has no wide lines", width);
    context.update(context.state.line.width, positive("the width", width), Dirty::Raster);
}

void api::LineStipple(Context& context, GLint factor, GLushort pattern) {
    context.update(context.state.line.stipple_factor, std::clamp(factor, 1, 256), Dirty::Raster);
    context.update(context.state.line.stipple_pattern, pattern, Dirty::Raster);
}

void api::PointSize(Context& context, GLfloat size) {
    context.update(context.state.point.size, positive("the size", size), kPointState);
}

void api::PointParameterf(Context& context, GLenum name, GLfloat value) {
    set_point_parameter(context, name, value);
}

void api::PointParameteri(Context& context, GLenum name, GLint value) {
    set_point_parameter(context, name, value);
}

void api::PointParameterfv(Context& context, GLenum name, const GLfloat* values) {
    set_point_parameter(context, name, values);
}

void api::PointParameteriv(Context& context, GLenum name, const GLint* values) {
    set_point_parameter(context, name, values);
}

void api::SampleCoverage(Context& context, GLfloat value, GLboolean invert) {
    context.update(context.state.multisample.coverage, saturate(value), Dirty::Multisample);
    context.update(context.state.multisample.invert_coverage, invert, Dirty::Multisample);
}

void api::SampleMaski(Context& context, GLuint word, GLbitfield mask) {
    check_index("the word of the mask", word, 1);
    context.update(context.state.multisample.sample_mask, mask, Dirty::Multisample);
}

void api::MinSampleShading(Context& context, GLfloat fraction) {
    context.update(context.state.multisample.min_sample_shading, saturate(fraction), Dirty::Multisample);
}

// The pattern is the implementation's to choose, and as with GL_DITHER ours is none.
void api::AlphaToCoverageDitherControlNV(Context& context, GLenum mode) {
    context.state.multisample.coverage_dither = in_range("mode", mode, GL_ALPHA_TO_COVERAGE_DITHER_DEFAULT_NV,
                                                         GL_ALPHA_TO_COVERAGE_DITHER_DISABLE_NV);
}

void api::Hint(Context& context, GLenum target, GLenum mode) {
    const auto hint = std::find(kHints.begin(), kHints.end(), target);
    if (hint == kHints.end() || !context.profile.knows(target))
        invalid_enum("hint", target);
    context.state.hints[hint - kHints.begin()] = one_of("mode", mode, {GL_DONT_CARE, GL_FASTEST, GL_NICEST});
}

} // namespace tepui::gl
