#pragma once

#include "gl/state/value.h"

// The 16.16 numbers of OpenGL ES 1, for the functions that dispatch/forwards.py writes. `name` is the
// parameter that is being set or asked for, or GL_NONE: tokens are not scaled.
namespace tepui::gl {

GLfloat from_fixed(GLenum name, GLfixed value);
GLfixed to_fixed(GLenum name, GLfloat value);

class FixedInput {
public:
    FixedInput(GLenum name, const GLfixed* values, unsigned count);

    const GLfloat* floats() const { return floats_.data(); }

private:
    Matrix floats_{};
};

// Its destructor converts as many floats as have been written.
class FixedOutput {
public:
    FixedOutput(GLenum name, GLfixed* values);
    ~FixedOutput();

    GLfloat* floats() { return floats_.data(); }

private:
    static constexpr unsigned kLongestAnswer = 128; // the compressed formats

    GLenum name_;
    GLfixed* values_;
    std::array<GLfloat, kLongestAnswer> floats_;
};

} // namespace tepui::gl
