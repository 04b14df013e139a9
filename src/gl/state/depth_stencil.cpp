#include "gl/context/context.h"
#include "gl/state/translate.h"
#include "gl/state/value.h"
#include "util/bits.h"

namespace tepui::gl {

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

void api::StencilFuncSeparate(Context& context, GLenum face, GLenum function, GLint reference, GLuint mask) {
    compare_op(function);
    for (const unsigned index : SetBits(face_bits(face))) {
        StencilFace& state = context.state.stencil.faces[index];
        context.update(state.function, function, Dirty::DepthStencil);
        context.update(state.reference, reference, Dirty::DepthStencil);
        context.update(state.value_mask, mask, Dirty::DepthStencil);
    }
}

void api::StencilFunc(Context& context, GLenum function, GLint reference, GLuint mask) {
    StencilFuncSeparate(context, GL_FRONT_AND_BACK, function, reference, mask);
}

void api::StencilOpSeparate(Context& context, GLenum face, GLenum fail, GLenum depth_fail, GLenum pass) {
    for (const GLenum operation : {fail, depth_fail, pass})
        stencil_op(operation);
    for (const unsigned index : SetBits(face_bits(face))) {
        StencilFace& state = context.state.stencil.faces[index];
        context.update(state.fail, fail, Dirty::DepthStencil);
        context.update(state.depth_fail, depth_fail, Dirty::DepthStencil);
        context.update(state.pass, pass, Dirty::DepthStencil);
    }
}

void api::StencilOp(Context& context, GLenum fail, GLenum depth_fail, GLenum pass) {
    StencilOpSeparate(context, GL_FRONT_AND_BACK, fail, depth_fail, pass);
}

void api::StencilMaskSeparate(Context& context, GLenum face, GLuint mask) {
    for (const unsigned index : SetBits(face_bits(face)))
        context.update(context.state.stencil.faces[index].write_mask, mask, Dirty::DepthStencil);
}

void api::StencilMask(Context& context, GLuint mask) {
    StencilMaskSeparate(context, GL_FRONT_AND_BACK, mask);
}

void api::ClearStencil(Context& context, GLint stencil) {
    context.state.stencil.clear_stencil = stencil;
}

} // namespace tepui::gl
