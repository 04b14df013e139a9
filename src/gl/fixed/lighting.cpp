#include "gl/fixed/lighting.h"

#include "gl/context/context.h"
#include "gl/fixed/padded.h"
#include "gl/state/value.h"
#include "gl/vertex/immediate.h"
#include "util/bits.h"

namespace tepui::gl {
namespace {

constexpr DirtyFlags kCodeAndValues{Dirty::FixedFunction, Dirty::BuiltinUniforms};

constexpr float kNoSpot = 180;

constexpr std::pair<GLenum, Vec4 Material::*> kMaterialParameters[] = {
    {GL_AMBIENT, &Material::ambient},     {GL_DIFFUSE, &Material::diffuse},
    {GL_SPECULAR, &Material::specular},   {GL_EMISSION, &Material::emission},
    {GL_SHININESS, &Material::shininess}, {GL_COLOR_INDEXES, &Material::color_indexes},
};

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
    return xyz(transform(context.matrices.modelview.top, {direction[0], direction[1], direction[2], 0}));
}

void set_light(Context& context, GLenum which, GLenum name, const Arguments& value) {
    Light& light = find_light(context, which);
    switch (name) {
    case GL_AMBIENT: light.ambient = value.color(); break;
    case GL_DIFFUSE: light.diffuse = value.color(); break;
    case GL_SPECULAR: light.specular = value.color(); break;
    case GL_POSITION: light.position = transform(context.matrices.modelview.top, value.vec4()); break;
    case GL_SPOT_DIRECTION: light.spot_direction = eye_direction(context, value.vec3()); break;
    case GL_SPOT_EXPONENT:
        light.spot_exponent = bounded("the exponent", value.number(), kMaxLightExponent);
        break;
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

Vec4 material_argument(GLenum name, const Arguments& value) {
    if (name == GL_SHININESS)
        return {bounded("the shininess", value.number(), kMaxLightExponent)};
    if (name != GL_COLOR_INDEXES)
        return value.color();
    const auto [ambient, diffuse, specular] = value.vec3();
    return {ambient, diffuse, specular};
}

void set_material(Context& context, GLenum face, GLenum name, const Arguments& value) {
    if (context.profile.is_es())
        one_of("face", face, {GL_FRONT_AND_BACK});
    for (const unsigned index : SetBits(material_bits(face, name)))
        send_vertex_command(
            context, {.kind = kFirstMaterialAttribute + index, .value = material_argument(name, value)});
}

Value material_parameter(const Context& context, GLenum face, GLenum name) {
    const Material& material =
        context.state.lighting.materials[one_of("face", face, {GL_FRONT, GL_BACK}) - GL_FRONT];
    switch (name) {
    case GL_AMBIENT: return Value::normalized(material.ambient);
    case GL_DIFFUSE: return Value::normalized(material.diffuse);
    case GL_SPECULAR: return Value::normalized(material.specular);
    case GL_EMISSION: return Value::normalized(material.emission);
    case GL_SHININESS: return material.shininess[0];
    case GL_COLOR_INDEXES: return xyz(material.color_indexes);
    default: invalid_enum("material parameter", name);
    }
}

} // namespace

unsigned material_bits(GLenum face, GLenum name) {
    unsigned bits = 0;
    for (unsigned index = 0; index < std::size(kMaterialParameters); ++index) {
        const GLenum token = kMaterialParameters[index].first;
        bits |= (name == token ||
                 (name == GL_AMBIENT_AND_DIFFUSE && (token == GL_AMBIENT || token == GL_DIFFUSE)))
                << index;
    }
    const unsigned faces = face_bits(face);
    if (!bits)
        invalid_enum("material parameter", name);
    return (faces & 1 ? bits : 0) | (faces & 2 ? bits << std::size(kMaterialParameters) : 0);
}

Vec4& material_value(LightingState& lighting, unsigned index) {
    constexpr unsigned kCount = std::size(kMaterialParameters);
    return lighting.materials[index / kCount].*kMaterialParameters[index % kCount].second;
}

void track_color_material(Context& context) {
    LightingState& lighting = context.state.lighting;
    if (!context.state.has(Cap::ColorMaterial))
        return;
    for (const unsigned index :
         SetBits(material_bits(lighting.color_material_face, lighting.color_material_parameter)))
        context.update(material_value(lighting, index), context.state.current.attributes[kColorAttribute],
                       Dirty::BuiltinUniforms);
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
    set_light_model(context, name, padded(value).data());
}

void api::LightModelfv(Context& context, GLenum name, const GLfloat* values) {
    set_light_model(context, name, values);
}

void api::LightModeli(Context& context, GLenum name, GLint value) {
    set_light_model(context, name, padded(value).data());
}

void api::LightModeliv(Context& context, GLenum name, const GLint* values) {
    set_light_model(context, name, values);
}

void api::Materialf(Context& context, GLenum face, GLenum name, GLfloat value) {
    set_material(context, face, name, padded(value).data());
}

void api::Materialfv(Context& context, GLenum face, GLenum name, const GLfloat* values) {
    set_material(context, face, name, values);
}

void api::GetMaterialfv(Context& context, GLenum face, GLenum name, GLfloat* values) {
    material_parameter(context, face, name).store(values);
}

void api::Materiali(Context& context, GLenum face, GLenum name, GLint value) {
    set_material(context, face, name, padded(value).data());
}

void api::Materialiv(Context& context, GLenum face, GLenum name, const GLint* values) {
    set_material(context, face, name, values);
}

void api::GetMaterialiv(Context& context, GLenum face, GLenum name, GLint* values) {
    material_parameter(context, face, name).store(values);
}

} // namespace tepui::gl
