#pragma once

#include "gl/dispatch/types.h"
#include "gl/state/math.h"

#include <initializer_list>
#include <type_traits>

namespace tepui::gl {

// The answer to a query, which converts to the type that was asked for as the specification says.
class Value {
public:
    template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
    Value(T number) : count_(1) {
        numbers_[0] = static_cast<double>(number);
    }
    template <typename T, std::size_t count>
    Value(const std::array<T, count>& numbers) : count_(count) {
        for (unsigned index = 0; index < count; ++index)
            numbers_[index] = numbers[index];
    }
    // A list of no elements.
    Value() = default;

    // A colour, a normal or a depth: as an integer, [-1, 1] spans the type's range.
    static Value normalized(Value value) {
        value.is_normalized_ = true;
        return value;
    }
    // A mask, which as an integer keeps its bits.
    static Value bits(GLuint mask) {
        Value value(mask);
        value.is_mask_ = true;
        return value;
    }

    // A null destination is left alone.
    void store(GLboolean* values) const;
    void store(GLint* values) const;
    void store(GLuint* values) const;
    void store(GLint64* values) const;
    void store(GLfloat* values) const;
    void store(GLdouble* values) const;

private:
    template <typename T>
    void store_as(T* values) const;

    bool is_normalized_ = false;
    bool is_mask_ = false;
    unsigned count_ = 0;
    std::array<double, 16> numbers_;
};

template <typename T>
void store_result(T* destination, T value) {
    if (destination)
        *destination = value;
}

// The values of a function that comes as f, i, fv and iv, which are read as the parameter needs them.
class Arguments {
public:
    Arguments(GLfloat value) : scalar_(value) {}
    Arguments(GLint value) : scalar_(value) {}
    Arguments(GLdouble value) : scalar_(value) {}
    Arguments(const GLfloat* values) : floats_(values), is_vector_(true) {}
    Arguments(const GLint* values) : integers_(values), is_vector_(true) {}
    Arguments(const GLdouble* values) : doubles_(values), is_vector_(true) {}

    float number() const { return static_cast<float>(at(0)); }
    float not_negative() const; // or throws GL_INVALID_VALUE
    GLint integer() const;
    GLenum token(unsigned index = 0) const;
    bool boolean() const { return at(0) != 0; }
    // These throw GL_INVALID_ENUM for a function that takes one value.
    Vec3 vec3() const;
    Vec4 vec4() const;
    Vec4 color() const;

private:
    double at(unsigned index) const;

    double scalar_ = 0;
    const GLfloat* floats_ = nullptr;
    const GLint* integers_ = nullptr;
    const GLdouble* doubles_ = nullptr;
    bool is_vector_ = false;
};

// How many values a function such as glLightfv reads for a parameter.
unsigned values_of_parameter(GLenum name);

// Gives back `token`, or throws GL_INVALID_ENUM if it is none of the `choices`.
GLenum one_of(const char* what, GLenum token, std::initializer_list<GLenum> choices);
// The same for a range, with both of its ends.
GLenum in_range(const char* what, GLenum token, GLenum first, GLenum last);

// Bit 0 for the front and bit 1 for the back, of GL_FRONT, GL_BACK or GL_FRONT_AND_BACK.
unsigned face_bits(GLenum face);

} // namespace tepui::gl
