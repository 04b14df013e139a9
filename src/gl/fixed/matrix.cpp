#include "gl/fixed/matrix.h"

#include "gl/state/enable.h"
#include "gl/state/value.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tepui::gl {
namespace {

void load(Context& context, const Matrix& matrix) {
    current_stack(context).top = matrix;
    context.dirty.set(Dirty::BuiltinUniforms);
}

void multiply_top(Context& context, const Matrix& matrix) {
    load(context, multiply(current_stack(context).top, matrix));
}

template <typename T>
Matrix to_matrix(const T* elements) {
    if (!elements)
        invalid_value("the matrix is null");
    Matrix matrix;
    std::copy_n(elements, matrix.size(), matrix.begin());
    return matrix;
}

// As the specification prints them.
void apply_rows(Context& context, const std::array<std::array<double, 4>, 4>& rows) {
    Matrix matrix;
    for (unsigned index = 0; index < matrix.size(); ++index)
        matrix[index] = static_cast<float>(rows[index % 4][index / 4]);
    multiply_top(context, matrix);
}

void check_volume(double width, double height, double depth) {
    if (width == 0 || height == 0 || depth == 0)
        invalid_value("the volume is empty");
}

unsigned clip_plane_index(GLenum plane) {
    return in_range("clip plane", plane, GL_CLIP_PLANE0, GL_CLIP_PLANE0 + kMaxClipPlanes - 1) -
           GL_CLIP_PLANE0;
}

void set_clip_plane(Context& context, GLenum plane, const Arguments& equation) {
    context.update(context.state.transform.clip_planes[clip_plane_index(plane)],
                   transform_plane(context.matrices.modelview.top, equation.vec4()), Dirty::BuiltinUniforms);
}

} // namespace

MatrixStack& matrix_stack(Context& context, GLenum mode) {
    if (mode >= GL_MATRIX0_ARB)
        return context.matrices.program[mode - GL_MATRIX0_ARB];
    if (mode != GL_TEXTURE)
        return mode == GL_MODELVIEW ? context.matrices.modelview : context.matrices.projection;
    active_fixed_unit(context);
    return context.matrices.texture[context.state.texture.active_unit];
}

void api::MatrixMode(Context& context, GLenum mode) {
    if (mode - GL_MATRIX0_ARB >= kMaxProgramMatrices || !context.profile.knows(mode))
        one_of("matrix mode", mode, {GL_MODELVIEW, GL_PROJECTION, GL_TEXTURE});
    context.state.transform.matrix_mode = mode;
}

void api::PushMatrix(Context& context) {
    MatrixStack& stack = current_stack(context);
    if (stack.saved.size() + 1 == kMaxMatrixStackDepth)
        fail(GL_STACK_OVERFLOW, "the stack holds its limit of %u matrices", kMaxMatrixStackDepth);
    stack.saved.push_back(stack.top);
}

void api::PopMatrix(Context& context) {
    MatrixStack& stack = current_stack(context);
    if (stack.saved.empty())
        fail(GL_STACK_UNDERFLOW, "no matrix has been pushed");
    load(context, stack.saved.back());
    stack.saved.pop_back();
}

void api::LoadIdentity(Context& context) {
    load(context, kIdentity);
}

void api::LoadMatrixf(Context& context, const GLfloat* matrix) {
    load(context, to_matrix(matrix));
}

void api::LoadMatrixd(Context& context, const GLdouble* matrix) {
    load(context, to_matrix(matrix));
}

void api::LoadTransposeMatrixf(Context& context, const GLfloat* matrix) {
    load(context, transposed(to_matrix(matrix)));
}

void api::LoadTransposeMatrixd(Context& context, const GLdouble* matrix) {
    load(context, transposed(to_matrix(matrix)));
}

void api::MultMatrixf(Context& context, const GLfloat* matrix) {
    multiply_top(context, to_matrix(matrix));
}

void api::MultMatrixd(Context& context, const GLdouble* matrix) {
    multiply_top(context, to_matrix(matrix));
}

void api::MultTransposeMatrixf(Context& context, const GLfloat* matrix) {
    multiply_top(context, transposed(to_matrix(matrix)));
}

void api::MultTransposeMatrixd(Context& context, const GLdouble* matrix) {
    multiply_top(context, transposed(to_matrix(matrix)));
}

void api::Translated(Context& context, GLdouble x, GLdouble y, GLdouble z) {
    apply_rows(context, {{{1, 0, 0, x}, {0, 1, 0, y}, {0, 0, 1, z}, {0, 0, 0, 1}}});
}

void api::Translatef(Context& context, GLfloat x, GLfloat y, GLfloat z) {
    Translated(context, x, y, z);
}

void api::Scaled(Context& context, GLdouble x, GLdouble y, GLdouble z) {
    apply_rows(context, {{{x, 0, 0, 0}, {0, y, 0, 0}, {0, 0, z, 0}, {0, 0, 0, 1}}});
}

void api::Scalef(Context& context, GLfloat x, GLfloat y, GLfloat z) {
    Scaled(context, x, y, z);
}

void api::Rotated(Context& context, GLdouble degrees, GLdouble x, GLdouble y, GLdouble z) {
    const double length = std::hypot(x, y, z);
    if (length == 0)
        return;
    x /= length;
    y /= length;
    z /= length;
    const double sine = std::sin(degrees * std::numbers::pi / 180);
    const double cosine = std::cos(degrees * std::numbers::pi / 180);
    const double rest = 1 - cosine;
    apply_rows(context, {{{x * x * rest + cosine, x * y * rest - z * sine, x * z * rest + y * sine, 0},
                          {y * x * rest + z * sine, y * y * rest + cosine, y * z * rest - x * sine, 0},
                          {z * x * rest - y * sine, z * y * rest + x * sine, z * z * rest + cosine, 0},
                          {0, 0, 0, 1}}});
}

void api::Rotatef(Context& context, GLfloat degrees, GLfloat x, GLfloat y, GLfloat z) {
    Rotated(context, degrees, x, y, z);
}

void api::Ortho(Context& context, GLdouble left, GLdouble right, GLdouble bottom, GLdouble top, GLdouble near,
                GLdouble far) {
    const double width = right - left;
    const double height = top - bottom;
    const double depth = far - near;
    check_volume(width, height, depth);
    apply_rows(context, {{{2 / width, 0, 0, -(right + left) / width},
                          {0, 2 / height, 0, -(top + bottom) / height},
                          {0, 0, -2 / depth, -(far + near) / depth},
                          {0, 0, 0, 1}}});
}

void api::Frustum(Context& context, GLdouble left, GLdouble right, GLdouble bottom, GLdouble top,
                  GLdouble near, GLdouble far) {
    const double width = right - left;
    const double height = top - bottom;
    const double depth = far - near;
    check_volume(width, height, depth);
    if (near <= 0 || far <= 0)
        invalid_value("the near and far planes must be in front of the eye");
    apply_rows(context, {{{2 * near / width, 0, (right + left) / width, 0},
                          {0, 2 * near / height, (top + bottom) / height, 0},
                          {0, 0, -(far + near) / depth, -2 * far * near / depth},
                          {0, 0, -1, 0}}});
}

void api::Orthof(Context& context, GLfloat left, GLfloat right, GLfloat bottom, GLfloat top, GLfloat near,
                 GLfloat far) {
    Ortho(context, left, right, bottom, top, near, far);
}

void api::Frustumf(Context& context, GLfloat left, GLfloat right, GLfloat bottom, GLfloat top, GLfloat near,
                   GLfloat far) {
    Frustum(context, left, right, bottom, top, near, far);
}

void api::ClipPlane(Context& context, GLenum plane, const GLdouble* equation) {
    set_clip_plane(context, plane, equation);
}

void api::ClipPlanef(Context& context, GLenum plane, const GLfloat* equation) {
    set_clip_plane(context, plane, equation);
}

void api::GetClipPlanef(Context& context, GLenum plane, GLfloat* equation) {
    Value(context.state.transform.clip_planes[clip_plane_index(plane)]).store(equation);
}

void api::GetClipPlane(Context& context, GLenum plane, GLdouble* equation) {
    Value(context.state.transform.clip_planes[clip_plane_index(plane)]).store(equation);
}

} // namespace tepui::gl
