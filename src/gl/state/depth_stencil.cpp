#include "gl/context/context.h"
#include "gl/state/translate.h"
#include "gl/state/value.h"
#include "util/bits.h"

namespace tepui::gl {
namespace {

// Those that the functions without a face set.
unsigned active_faces(const Context& context) {
    return context.state.stencil.active_face == GL_BACK ? 1 << StencilBufferState::kTwoSidedBack
                                                        : face_bits(GL_FRONT_AND_BACK);
}

void set_function(Context& context, unsigned faces, GLenum function, GLint reference, GLuint mask) {
    compare_op(function);
    for (const unsigned index : SetBits(faces)) {
        StencilFace& state = context.state.stencil.faces[index];
        context.update(state.function, function, Dirty::DepthStencil);
        context.update(state.reference, reference, Dirty::DepthStencil);
        context.update(state.value_mask, mask, Dirty::DepthStencil);
    }
}

void set_operations(Context& context, unsigned faces, GLenum fail, GLenum depth_fail, GLenum pass) {
    for (const GLenum operation : {fail, depth_fail, pass})
        stencil_op(operation);
    for (const unsigned index : SetBits(faces)) {
        StencilFace& state = context.state.stencil.faces[index];
        context.update(state.fail, fail, Dirty::DepthStencil);
        context.update(state.depth_fail, depth_fail, Dirty::DepthStencil);
        context.update(state.pass, pass, Dirty::DepthStencil);
    }
}

void set_write_mask(Context& context, unsigned faces, GLuint mask) {
    for (const unsigned index : SetBits(faces))
        context.update(context.state.stencil.faces[index].write_mask, mask, Dirty::DepthStencil);
}

} // namespace

void api::DepthFunc(Context& context, GLenum function) {
    compare_op(function);
    context.update(context.state.depth.function, function, Dirty::DepthStencil);
}

void api::DepthMask(Context& context, GLboolean write) {
    context.update(context.state.depth.write, write, Dirty::DepthStencil);
}

void api::ClearDepth(Context& context, GLdouble depth) {
    context.state.depth.clear_depth = saturate(depth);
}

void api::ClearDepthf(Context& context, GLfloat depth) {
    ClearDepth(context, depth);
}

void api::DepthBoundsEXT(Context& context, GLdouble least, GLdouble most) {
    if (least > most)
        invalid_value("the lower bound %g is above the upper bound %g", least, most);
    context.update(context.state.depth.bounds, {saturate(least), saturate(most)}, Dirty::DepthStencil);
}

void api::ActiveStencilFaceEXT(Context& context, GLenum face) {
    context.state.stencil.active_face = one_of("face", face, {GL_FRONT, GL_BACK});
}

void api::StencilFuncSeparate(Context& context, GLenum face, GLenum function, GLint reference, GLuint mask) {
    set_function(context, face_bits(face), function, reference, mask);
}

void api::StencilFuncSeparateATI(Context& context, GLenum front, GLenum back, GLint reference, GLuint mask) {
    compare_op(back);
    StencilFuncSeparate(context, GL_FRONT, front, reference, mask);
    StencilFuncSeparate(context, GL_BACK, back, reference, mask);
}

void api::StencilFunc(Context& context, GLenum function, GLint reference, GLuint mask) {
    set_function(context, active_faces(context), function, reference, mask);
}

void api::StencilOpSeparate(Context& context, GLenum face, GLenum fail, GLenum depth_fail, GLenum pass) {
    set_operations(context, face_bits(face), fail, depth_fail, pass);
}

void api::StencilOp(Context& context, GLenum fail, GLenum depth_fail, GLenum pass) {
    set_operations(context, active_faces(context), fail, depth_fail, pass);
}

void api::StencilMaskSeparate(Context& context, GLenum face, GLuint mask) {
    set_write_mask(context, face_bits(face), mask);
}

void api::StencilMask(Context& context, GLuint mask) {
    set_write_mask(context, active_faces(context), mask);
}

void api::ClearStencil(Context& context, GLint stencil) {
    context.state.stencil.clear_stencil = stencil;
}

} // namespace tepui::gl
