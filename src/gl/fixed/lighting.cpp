#include "gl/fixed/lighting.h"

#include "gl/context/context.h"
#include "gl/state/value.h"
#include "gl/vertex/immediate.h"
#include "util/bits.h"

namespace tepui::gl {
namespace {

constexpr DirtyFlags kCodeAndValues{Dirty::FixedFunction, Dirty::BuiltinUniforms};
constexpr float kMaxExponent = 128;
constexpr float kNoSpot = 180;

float bounded(const char* what, float value, float most) {
    if (!(value >= 0 && value <= most))
        invalid_value("%s is %g, and must be 0 to %g", what, value, most);
    return value;
}

Light& find_light(Context& context, GLenum light) {
    return context.state.lighting
        .lights[in_range("light", light, GL_LIGHT0, GL_LIGHT0 + kMaxLights - 1) - GL_LIGHT0];
}

Vec3 eye_direction(const Context& context, const Vec3& direction) {
    const Vec4 eye = transform(context.matrices.modelview.top, {direction[0], direction[1], direction[2], 0});
    return {eye[0], eye[1], eye[2]};
}

void set_light(Context& context, GLenum which, GLenum name, const Arguments& value) {
    Light& light = find_light(context, which);
    switch (name) {
    case GL_AMBIENT: light.ambient = value.color(); break;
    case GL_DIFFUSE: light.diffuse = value.color(); break;
    case GL_SPECULAR: light.specular = value.color(); break;
    case GL_POSITION: light.position = transform(context.matrices.modelview.top, value.vec4()); break;
    case GL_SPOT_DIRECTION: light.spot_direction = eye_direction(context, value.vec3()); break;
    case GL_SPOT_EXPONENT: light.spot_exponent = bounded("the exponent", value.number(), kMaxExponent); break;
    case GL_SPOT_CUTOFF:
        light.spot_cutoff = value.number() == kNoSpot ? kNoSpot : bounded("the cutoff", value.number(), 90);
        break;
    case GL_CONSTANT_ATTENUATION:
    case GL_LINEAR_ATTENUATION:
    case GL_QUADRATIC_ATTENUATION:
        light.attenuation[name - GL_CONSTANT_ATTENUATION] = value.not_negative();
        break;
    default: invalid_enum("light parameter", name);
    }
    context.dirty |= kCodeAndValues;
}

Value light_parameter(Context& context, GLenum which, GLenum name) {
    const Light& light = find_light(context, which);
    switch (name) {
    case GL_AMBIENT: return Value::normalized(light.ambient);
    case GL_DIFFUSE: return Value::normalized(light.diffuse);
    case GL_SPECULAR: return Value::normalized(light.specular);
    case GL_POSITION: return light.position;
    case GL_SPOT_DIRECTION: return light.spot_direction;
    case GL_SPOT_EXPONENT: return light.spot_exponent;
    case GL_SPOT_CUTOFF: return light.spot_cutoff;
    case GL_CONSTANT_ATTENUATION:
    case GL_LINEAR_ATTENUATION:
    case GL_QUADRATIC_ATTENUATION: return light.attenuation[name - GL_CONSTANT_ATTENUATION];
    default: invalid_enum("light parameter", name);
    }
}

void set_light_model(Context& context, GLenum name, const Arguments& value) {
    LightingState& state = context.state.lighting;
    switch (name) {
    case GL_LIGHT_MODEL_AMBIENT: state.model_ambient = value.color(); break;
    case GL_LIGHT_MODEL_LOCAL_VIEWER: state.local_viewer = value.boolean(); break;
    case GL_LIGHT_MODEL_TWO_SIDE: state.two_side = value.boolean(); break;
    case GL_LIGHT_MODEL_COLOR_CONTROL:
        state.color_control =
            one_of("colour control", value.token(), {GL_SINGLE_COLOR, GL_SEPARATE_SPECULAR_COLOR});
        break;
    default: invalid_enum("light model parameter", name);
    }
    context.dirty |= kCodeAndValues;
}

void change(Material& material, GLenum name, const Arguments& value) {
    switch (name) {
    case GL_AMBIENT: material.ambient = value.color(); break;
    case GL_DIFFUSE: material.diffuse = value.color(); break;
    case GL_AMBIENT_AND_DIFFUSE: material.ambient = material.diffuse = value.color(); break;
    case GL_SPECULAR: material.specular = value.color(); break;
    case GL_EMISSION: material.emission = value.color(); break;
    case GL_SHININESS: material.shininess = bounded("the shininess", value.number(), kMaxExponent); break;
    case GL_COLOR_INDEXES: material.color_indexes = value.vec3(); break;
    default: invalid_enum("material parameter", name);
    }
}

void change_faces(Context& context, GLenum face, GLenum name, const Arguments& value) {
    for (const unsigned index : SetBits(face_bits(face)))
        change(context.state.lighting.materials[index], name, value);
    context.dirty.set(Dirty::BuiltinUniforms);
}

void set_material(Context& context, GLenum face, GLenum name, const Arguments& value) {
    draw_finished_primitives(context);
    change_faces(context, face, name, value);
    track_color_material(context);
}

Value material_parameter(const Context& context, GLenum face, GLenum name) {
    const Material& material =
        context.state.lighting.materials[one_of("face", face, {GL_FRONT, GL_BACK}) - GL_FRONT];
    switch (name) {
    case GL_AMBIENT: return Value::normalized(material.ambient);
    case GL_DIFFUSE: return Value::normalized(material.diffuse);
    case GL_SPECULAR: return Value::normalized(material.specular);
    case GL_EMISSION: return Value::normalized(material.emission);
    case GL_SHININESS: return material.shininess;
    case GL_COLOR_INDEXES: return material.color_indexes;
    default: invalid_enum("material parameter", name);
    }
}

} // namespace

void track_color_material(Context& context) {
    const State& state = context.state;
    if (state.has(Cap::ColorMaterial)) {
        change_faces(context, state.lighting.color_material_face, state.lighting.color_material_parameter,
                     state.current.attributes[kColorAttribute].data());
    }
}

void api::ShadeModel(Context& context, GLenum model) {
    context.update(context.state.lighting.shade_model, one_of("model", model, {GL_FLAT, GL_SMOOTH}),
                   Dirty::FixedFunction);
}

void api::ColorMaterial(Context& context, GLenum face, GLenum name) {
    face_bits(face);
    one_of("material parameter", name,
           {GL_AMBIENT, GL_DIFFUSE, GL_AMBIENT_AND_DIFFUSE, GL_SPECULAR, GL_EMISSION});
    context.update(context.state.lighting.color_material_face, face, Dirty::FixedFunction);
    context.update(context.state.lighting.color_material_parameter, name, Dirty::FixedFunction);
    track_color_material(context);
}

void api::Lightf(Context& context, GLenum light, GLenum name, GLfloat value) {
    set_light(context, light, name, value);
}

void api::Lightfv(Context& context, GLenum light, GLenum name, const GLfloat* values) {
    set_light(context, light, name, values);
}

void api::GetLightfv(Context& context, GLenum light, GLenum name, GLfloat* values) {
    light_parameter(context, light, name).store(values);
}

void api::Lighti(Context& context, GLenum light, GLenum name, GLint value) {
    set_light(context, light, name, value);
}

void api::Lightiv(Context& context, GLenum light, GLenum name, const GLint* values) {
    set_light(context, light, name, values);
}

void api::GetLightiv(Context& context, GLenum light, GLenum name, GLint* values) {
    light_parameter(context, light, name).store(values);
}

void api::LightModelf(Context& context, GLenum name, GLfloat value) {
    set_light_model(context, name, value);
}

void api::LightModelfv(Context& context, GLenum name, const GLfloat* values) {
    set_light_model(context, name, values);
}

void api::LightModeli(Context& context, GLenum name, GLint value) {
    set_light_model(context, name, value);
}

void api::LightModeliv(Context& context, GLenum name, const GLint* values) {
    set_light_model(context, name, values);
}

void api::Materialf(Context& context, GLenum face, GLenum name, GLfloat value) {
    set_material(context, face, name, value);
}

void api::Materialfv(Context& context, GLenum face, GLenum name, const GLfloat* values) {
    set_material(context, face, name, values);
}

void api::GetMaterialfv(Context& context, GLenum face, GLenum name, GLfloat* values) {
    material_parameter(context, face, name).store(values);
}

void api::Materiali(Context& context, GLenum face, GLenum name, GLint value) {
    set_material(context, face, name, value);
}

void api::Materialiv(Context& context, GLenum face, GLenum name, const GLint* values) {
    set_material(context, face, name, values);
}

void api::GetMaterialiv(Context& context, GLenum face, GLenum name, GLint* values) {
    material_parameter(context, face, name).store(values);
}

} // namespace tepui::gl
