#include "gl/context/context.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/framebuffer/surface.h"
#include "gl/state/value.h"

#include <algorithm>

namespace tepui::gl {
namespace {

void check_viewports(const Context& context, GLuint first, GLsizei count) {
    check_not_negative("the count", count);
    if (uint64_t{first} + count > context.capabilities.max_viewports)
        invalid_value("%d viewports from %u pass the limit of %u", count, first,
                      context.capabilities.max_viewports);
}

template <typename T>
void check_size(T width, T height) {
    if (width < 0 || height < 0)
        invalid_value("the %s is negative", width < 0 ? "width" : "height");
}

ViewportBox clamped(const Context& context, const ViewportBox& box) {
    const auto limit = static_cast<float>(context.capabilities.max_image_size);
    const float bound = viewport_bound(context.capabilities);
    const auto place = [&](float origin) {
        return context.profile.knows(GL_VIEWPORT_BOUNDS_RANGE) ? std::clamp(origin, -bound, bound - 1)
                                                               : origin;
    };
    return {place(box.x), place(box.y), std::min(box.width, limit), std::min(box.height, limit)};
}

void set_depth_range(Context& context, ViewportState& viewport, double near, double far) {
    constexpr DirtyFlags kFlags{Dirty::Viewport, Dirty::BuiltinUniforms};
    context.update(viewport.near, saturate(near), kFlags);
    context.update(viewport.far, saturate(far), kFlags);
}

template <typename T>
void set_depth_ranges(Context& context, GLuint first, GLsizei count, const T* values) {
    check_viewports(context, first, count);
    for (ViewportState& viewport : std::span(context.state.viewports).subspan(first, count)) {
        set_depth_range(context, viewport, values[0], values[1]);
        values += 2;
    }
}

} // namespace

void api::Viewport(Context& context, GLint x, GLint y, GLsizei width, GLsizei height) {
    check_size(width, height);
    const ViewportBox box = clamped(context, {static_cast<float>(x), static_cast<float>(y),
                                              static_cast<float>(width), static_cast<float>(height)});
    for (ViewportState& viewport : context.state.viewports)
        context.update(viewport.box, box, Dirty::Viewport);
    if (context.draw_surface && context.draw_framebuffer->is_default())
        context.draw_surface->expect_size(width, height);
}

void api::ViewportArrayv(Context& context, GLuint first, GLsizei count, const GLfloat* values) {
    check_viewports(context, first, count);
    for (GLsizei index = 0; index < count; ++index)
        check_size(values[4 * index + 2], values[4 * index + 3]);
    for (ViewportState& viewport : std::span(context.state.viewports).subspan(first, count)) {
        context.update(viewport.box, clamped(context, {values[0], values[1], values[2], values[3]}),
                       Dirty::Viewport);
        values += 4;
    }
}

void api::ViewportIndexedfv(Context& context, GLuint index, const GLfloat* values) {
    ViewportArrayv(context, index, 1, values);
}

void api::ViewportIndexedf(Context& context, GLuint index, GLfloat x, GLfloat y, GLfloat width,
                           GLfloat height) {
    ViewportArrayv(context, index, 1, std::array{x, y, width, height}.data());
}

void api::Scissor(Context& context, GLint x, GLint y, GLsizei width, GLsizei height) {
    check_size(width, height);
    for (Box& box : context.state.scissor.boxes)
        context.update(box, {x, y, width, height}, Dirty::Viewport);
}

void api::ScissorArrayv(Context& context, GLuint first, GLsizei count, const GLint* values) {
    check_viewports(context, first, count);
    for (GLsizei index = 0; index < count; ++index)
        check_size(values[4 * index + 2], values[4 * index + 3]);
    for (Box& box : std::span(context.state.scissor.boxes).subspan(first, count)) {
        context.update(box, {values[0], values[1], values[2], values[3]}, Dirty::Viewport);
        values += 4;
    }
}

void api::ScissorIndexedv(Context& context, GLuint index, const GLint* values) {
    ScissorArrayv(context, index, 1, values);
}

void api::ScissorIndexed(Context& context, GLuint index, GLint x, GLint y, GLsizei width, GLsizei height) {
    ScissorArrayv(context, index, 1, std::array{x, y, width, height}.data());
}

void api::DepthRange(Context& context, GLdouble near, GLdouble far) {
    for (ViewportState& viewport : context.state.viewports)
        set_depth_range(context, viewport, near, far);
}

void api::DepthRangef(Context& context, GLfloat near, GLfloat far) {
    DepthRange(context, near, far);
}

void api::DepthRangeArrayv(Context& context, GLuint first, GLsizei count, const GLdouble* values) {
    set_depth_ranges(context, first, count, values);
}

void api::DepthRangeArrayfvOES(Context& context, GLuint first, GLsizei count, const GLfloat* values) {
    set_depth_ranges(context, first, count, values);
}

void api::DepthRangeIndexed(Context& context, GLuint index, GLdouble near, GLdouble far) {
    set_depth_ranges(context, index, 1, std::array{near, far}.data());
}

void api::DepthRangeIndexedfOES(Context& context, GLuint index, GLfloat near, GLfloat far) {
    DepthRangeIndexed(context, index, near, far);
}

void api::ClipControl(Context& context, GLenum origin, GLenum depth) {
    one_of("origin", origin, {GL_LOWER_LEFT, GL_UPPER_LEFT});
    one_of("depth mode", depth, {GL_NEGATIVE_ONE_TO_ONE, GL_ZERO_TO_ONE});
    context.update(context.state.transform.clip_origin, origin, {Dirty::Viewport, Dirty::Raster});
    context.update(context.state.transform.clip_depth_mode, depth, Dirty::Raster);
}

} // namespace tepui::gl
