#include "gl/state/value.h"

#include "gl/context/error.h"
#include "gl/dispatch/normalize.h"

#include <cmath>

namespace tepui::gl {
namespace {

template <typename T>
T round_and_clamp(double value) {
    using Limits = std::numeric_limits<T>;
    if (value >= static_cast<double>(Limits::max()))
        return Limits::max();
    if (value <= static_cast<double>(Limits::min()))
        return Limits::min();
    return std::isnan(value) ? 0 : static_cast<T>(std::round(value));
}

} // namespace

template <typename T>
void Value::store_as(T* values) const {
    for (unsigned index = 0; values && index < count_; ++index) {
        const double number = numbers_[index];
        if constexpr (std::is_same_v<T, GLboolean>)
            values[index] = number != 0;
        else if constexpr (std::is_floating_point_v<T>)
            values[index] = static_cast<T>(number);
        else if (is_mask_)
            values[index] = static_cast<T>(static_cast<GLint>(static_cast<GLuint>(number)));
        else
            values[index] = round_and_clamp<T>(is_normalized_ ? number * INT32_MAX : number);
    }
}

void Value::store(GLboolean* values) const {
    store_as(values);
}

void Value::store(GLint* values) const {
    store_as(values);
}

void Value::store(GLuint* values) const {
    store_as(values);
}

void Value::store(GLint64* values) const {
    store_as(values);
}

void Value::store(GLfloat* values) const {
    store_as(values);
}

void Value::store(GLdouble* values) const {
    store_as(values);
}

double Arguments::at(unsigned index) const {
    if (floats_)
        return floats_[index];
    if (integers_)
        return integers_[index];
    if (doubles_)
        return doubles_[index];
    if (is_vector_)
        invalid_value("the values are null");
    if (index > 0)
        fail(GL_INVALID_ENUM, "the parameter takes several values");
    return scalar_;
}

float Arguments::not_negative() const {
    if (number() < 0)
        invalid_value("the value is negative (%g)", number());
    return number();
}

GLint Arguments::integer() const {
    return round_and_clamp<GLint>(at(0));
}

GLenum Arguments::token(unsigned index) const {
    return round_and_clamp<GLint>(at(index));
}

Vec3 Arguments::vec3() const {
    return {static_cast<float>(at(0)), static_cast<float>(at(1)), static_cast<float>(at(2))};
}

Vec4 Arguments::vec4() const {
    const Vec3 first = vec3();
    return {first[0], first[1], first[2], static_cast<float>(at(3))};
}

Vec4 Arguments::color() const {
    if (!integers_)
        return vec4();
    return {normalize(integers_[0]), normalize(integers_[1]), normalize(integers_[2]),
            normalize(integers_[3])};
}

unsigned values_of_parameter(GLenum name) {
    switch (name) {
    case GL_AMBIENT:
    case GL_DIFFUSE:
    case GL_SPECULAR:
    case GL_EMISSION:
    case GL_AMBIENT_AND_DIFFUSE:
    case GL_POSITION:
    case GL_LIGHT_MODEL_AMBIENT:
    case GL_FOG_COLOR:
    case GL_TEXTURE_ENV_COLOR:
    case GL_OBJECT_PLANE:
    case GL_EYE_PLANE:
    case GL_TEXTURE_BORDER_COLOR:
    case GL_TEXTURE_SWIZZLE_RGBA:
    case GL_TEXTURE_CROP_RECT_OES:
    case GL_PATCH_DEFAULT_OUTER_LEVEL: return 4;
    case GL_SPOT_DIRECTION:
    case GL_COLOR_INDEXES:
    case GL_POINT_DISTANCE_ATTENUATION: return 3;
    case GL_PATCH_DEFAULT_INNER_LEVEL: return 2;
    default: return 1;
    }
}

GLenum one_of(const char* what, GLenum token, std::initializer_list<GLenum> choices) {
    for (const GLenum choice : choices) {
        if (token == choice)
            return token;
    }
    invalid_enum(what, token);
}

GLenum in_range(const char* what, GLenum token, GLenum first, GLenum last) {
    if (token < first || token > last)
        invalid_enum(what, token);
    return token;
}

unsigned face_bits(GLenum face) {
    one_of("face", face, {GL_FRONT, GL_BACK, GL_FRONT_AND_BACK});
    return (face != GL_BACK ? 1 : 0) | (face != GL_FRONT ? 2 : 0);
}

} // namespace tepui::gl
