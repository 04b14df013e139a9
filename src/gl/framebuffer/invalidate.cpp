#include "gl/context/context.h"
#include "gl/framebuffer/targets.h"

namespace tepui::gl {
namespace {

constexpr Box kEverything{0, 0, INT32_MAX, INT32_MAX};

// Adds what a token names, where colours count by draw buffer.
void add_buffer(const Context& context, Framebuffer& framebuffer, GLenum point, hal::AttachmentMask& mask) {
    const bool is_desktop_buffer =
        !context.profile.is_es() && point >= GL_FRONT_LEFT && point <= GL_BACK_RIGHT;
    const bool is_old_buffer =
        context.profile.is_compatibility() && (point == GL_ACCUM || point - GL_AUX0 < 4);
    if (!framebuffer.is_default())
        find_attachments(context, framebuffer, point);
    else if (!is_desktop_buffer && !is_old_buffer)
        one_of("buffer", point, {GL_COLOR, GL_DEPTH, GL_STENCIL});
    for (unsigned index = 0; index < framebuffer.draw_buffers.size(); ++index) {
        const GLenum buffer = framebuffer.draw_buffers[index];
        mask.colors |= (buffer == point || (point == GL_COLOR && buffer == GL_BACK)) << index;
    }
    mask.depth |= point == GL_DEPTH || point == GL_DEPTH_ATTACHMENT || point == GL_DEPTH_STENCIL_ATTACHMENT;
    mask.stencil |=
        point == GL_STENCIL || point == GL_STENCIL_ATTACHMENT || point == GL_DEPTH_STENCIL_ATTACHMENT;
}

// Only what the open pass has drawn can be saved from being stored.
void invalidate(Context& context, Framebuffer& framebuffer, GLsizei count, const GLenum* points,
                const Box& box) {
    check_not_negative("the count", count);
    check_not_negative("the width", box.width);
    check_not_negative("the height", box.height);
    hal::AttachmentMask discarded;
    for (const GLenum point : std::span(points, points ? count : 0))
        add_buffer(context, framebuffer, point, discarded);
    if (&framebuffer != context.draw_framebuffer.get() ||
        framebuffer_status(context, framebuffer) != GL_FRAMEBUFFER_COMPLETE)
        return;
    const DrawTargets targets = draw_targets(context);
    discarded.depth &= targets.depth.is_defined();
    discarded.stencil &= targets.stencil.is_defined();
    if (intersect(targets.area, box) == targets.area &&
        context.stream.is_open(describe_pass(context, targets)))
        context.stream.end_pass(discarded);
}

} // namespace

void api::InvalidateFramebuffer(Context& context, GLenum target, GLsizei count, const GLenum* points) {
    invalidate(context, bound_framebuffer(context, target), count, points, kEverything);
}

void api::InvalidateSubFramebuffer(Context& context, GLenum target, GLsizei count, const GLenum* points,
                                   GLint x, GLint y, GLsizei width, GLsizei height) {
    invalidate(context, bound_framebuffer(context, target), count, points, {x, y, width, height});
}

void api::InvalidateNamedFramebufferData(Context& context, GLuint framebuffer, GLsizei count,
                                         const GLenum* points) {
    invalidate(context, named_framebuffer(context, framebuffer), count, points, kEverything);
}

void api::InvalidateNamedFramebufferSubData(Context& context, GLuint framebuffer, GLsizei count,
                                            const GLenum* points, GLint x, GLint y, GLsizei width,
                                            GLsizei height) {
    invalidate(context, named_framebuffer(context, framebuffer), count, points, {x, y, width, height});
}

void api::DiscardFramebufferEXT(Context& context, GLenum target, GLsizei count, const GLenum* points) {
    InvalidateFramebuffer(context, one_of("framebuffer target", target, {GL_FRAMEBUFFER}), count, points);
}

} // namespace tepui::gl
