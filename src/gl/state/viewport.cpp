#include "gl/context/context.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/framebuffer/surface.h"
#include "gl/state/value.h"

namespace tepui::gl {

void api::Viewport(Context& context, GLint x, GLint y, GLsizei width, GLsizei height) {
    check_not_negative("the width", width);
    check_not_negative("the height", height);
    const auto limit = static_cast<GLsizei>(context.capabilities.max_image_size);
    context.update(context.state.viewport.box, {x, y, std::min(width, limit), std::min(height, limit)},
                   Dirty::Viewport);
    if (context.draw_surface && context.draw_framebuffer->is_default())
        context.draw_surface->expect_size(width, height);
}

void api::Scissor(Context& context, GLint x, GLint y, GLsizei width, GLsizei height) {
    check_not_negative("the width", width);
    check_not_negative("the height", height);
    context.update(context.state.scissor, {x, y, width, height}, Dirty::Viewport);
}

void api::DepthRange(Context& context, GLdouble near, GLdouble far) {
    context.update(context.state.viewport.near, saturate(near), {Dirty::Viewport, Dirty::BuiltinUniforms});
    context.update(context.state.viewport.far, saturate(far), {Dirty::Viewport, Dirty::BuiltinUniforms});
}

void api::DepthRangef(Context& context, GLfloat near, GLfloat far) {
    DepthRange(context, near, far);
}

void api::ClipControl(Context& context, GLenum origin, GLenum depth) {
    one_of("origin", origin, {GL_LOWER_LEFT, GL_UPPER_LEFT});
    one_of("depth mode", depth, {GL_NEGATIVE_ONE_TO_ONE, GL_ZERO_TO_ONE});
    context.update(context.state.transform.clip_origin, origin, {Dirty::Viewport, Dirty::Raster});
    context.update(context.state.transform.clip_depth_mode, depth, Dirty::Raster);
}

} // namespace tepui::gl
