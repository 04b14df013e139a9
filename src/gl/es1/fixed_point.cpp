#include "gl/es1/fixed_point.h"

#include "gl/fixed/matrix.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tepui::gl {
namespace {

constexpr double kOne = 1 << 16;
constexpr uint32_t kUnwritten = 0xffffffff; // a NaN that no arithmetic gives

constexpr GLenum kUnscaled[] = {
    GL_ACTIVE_TEXTURE,
    GL_ALPHA_TEST_FUNC,
    GL_BLEND_DST,
    GL_BLEND_SRC,
    GL_CLIENT_ACTIVE_TEXTURE,
    GL_COMBINE_ALPHA,
    GL_COMBINE_RGB,
    GL_COMPRESSED_TEXTURE_FORMATS,
    GL_COORD_REPLACE,
    GL_CULL_FACE_MODE,
    GL_DEPTH_FUNC,
    GL_FOG_MODE,
    GL_FRONT_FACE,
    GL_GENERATE_MIPMAP,
    GL_LOGIC_OP_MODE,
    GL_MATRIX_MODE,
    GL_SHADE_MODEL,
    GL_STENCIL_FUNC,
    GL_TEXTURE_CROP_RECT_OES,
    GL_TEXTURE_ENV_MODE,
    GL_TEXTURE_GEN_MODE,
    GL_TEXTURE_MAG_FILTER,
    GL_TEXTURE_MIN_FILTER,
    GL_TEXTURE_WRAP_S,
    GL_TEXTURE_WRAP_T,
};

double scale_of(GLenum name) {
    const bool is_combiner_argument = name >= GL_SRC0_RGB && name <= GL_OPERAND2_ALPHA;
    return is_combiner_argument || std::ranges::count(kUnscaled, name) ? 1 : kOne;
}

} // namespace

GLfloat from_fixed(GLenum name, GLfixed value) {
    return static_cast<GLfloat>(value / scale_of(name));
}

GLfixed to_fixed(GLenum name, GLfloat value) {
    GLfixed result = 0;
    Value(value * scale_of(name)).store(&result);
    return result;
}

FixedInput::FixedInput(GLenum name, const GLfixed* values, unsigned count) {
    if (!values)
        invalid_value("the values are null");
    for (unsigned index = 0; index < count; ++index)
        floats_[index] = from_fixed(name, values[index]);
}

FixedOutput::FixedOutput(GLenum name, GLfixed* values) : name_(name), values_(values) {
    floats_.fill(std::bit_cast<GLfloat>(kUnwritten));
}

FixedOutput::~FixedOutput() {
    for (unsigned index = 0; values_ && index < floats_.size(); ++index) {
        if (std::bit_cast<uint32_t>(floats_[index]) != kUnwritten)
            values_[index] = to_fixed(name_, floats_[index]);
    }
}

GLbitfield api::QueryMatrixxOES(Context& context, GLfixed* mantissas, GLint* exponents) {
    const Matrix& matrix = current_stack(context).top;
    GLbitfield not_finite = 0;
    for (unsigned index = 0; mantissas && exponents && index < matrix.size(); ++index) {
        mantissas[index] = to_fixed(GL_NONE, std::frexp(matrix[index], &exponents[index]));
        not_finite |= !std::isfinite(matrix[index]) << index;
    }
    return not_finite;
}

} // namespace tepui::gl
