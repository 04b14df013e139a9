#include "gl/context/context.h"
#include "gl/fixed/render_mode.h"
#include "gl/framebuffer/surface.h"
#include "gl/framebuffer/targets.h"
#include "gl/state/value.h"

namespace tepui::gl {

void api::Clear(Context& context, GLbitfield mask) {
    const GLbitfield known = GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT |
                             (context.profile.is_compatibility() ? GL_ACCUM_BUFFER_BIT : 0);
    if (mask & ~known)
        invalid_value("the mask 0x%x has unknown bits", mask);
    const State& state = context.state;
    const DrawTargets targets = draw_targets(context);
    hal::Clear clear{
        .value = {Color::from_floats(state.color.clear_color), state.depth.clear_depth,
                  static_cast<uint8_t>(state.stencil.clear_stencil)},
        .rect = scissored(context, targets.area),
        .color_write_mask = state.color.write_masks[0],
        .stencil_write_mask = static_cast<uint8_t>(state.stencil.faces[0].write_mask),
    };
    hal::AttachmentMask& chosen = clear.attachments;
    for (unsigned index = 0; index < targets.colors.size(); ++index) {
        if (mask & GL_COLOR_BUFFER_BIT && clear.color_write_mask && targets.colors[index].storage)
            chosen.colors |= 1 << index;
    }
    chosen.depth = mask & GL_DEPTH_BUFFER_BIT && state.depth.write && targets.depth.storage;
    chosen.stencil = mask & GL_STENCIL_BUFFER_BIT && clear.stencil_write_mask && targets.stencil.storage;
    if (!is_rendering(context) || clear.rect.width == 0 || !(chosen.colors || chosen.depth || chosen.stencil))
        return;
    open_pass(context, targets);
    context.stream.encoder().clear(clear);
    if (chosen.depth && clear.rect == targets.area && context.draw_framebuffer->is_default())
        context.draw_surface->note_depth_cleared();
    context.stream.submit_if_full();
}

// Only what the open pass has drawn can be saved from being stored.
void api::DiscardFramebufferEXT(Context& context, GLenum target, GLsizei count, const GLenum* points) {
    one_of("framebuffer target", target, {GL_FRAMEBUFFER});
    check_not_negative("the count", count);
    const Framebuffer& framebuffer = *context.draw_framebuffer;
    hal::AttachmentMask discarded;
    for (const GLenum point : std::span(points, count)) {
        if (framebuffer.is_default())
            one_of("buffer", point, {GL_COLOR, GL_DEPTH, GL_STENCIL});
        else
            one_of("attachment", point, {GL_COLOR_ATTACHMENT0, GL_DEPTH_ATTACHMENT, GL_STENCIL_ATTACHMENT});
        discarded.colors |= point == GL_COLOR || point == GL_COLOR_ATTACHMENT0;
        discarded.depth |= point == GL_DEPTH || point == GL_DEPTH_ATTACHMENT;
        discarded.stencil |= point == GL_STENCIL || point == GL_STENCIL_ATTACHMENT;
    }
    if (framebuffer_status(context, framebuffer) != GL_FRAMEBUFFER_COMPLETE)
        return;
    const DrawTargets targets = draw_targets(context);
    discarded.depth &= targets.depth.is_defined();
    discarded.stencil &= targets.stencil.is_defined();
    if (context.stream.is_open(describe_pass(context, targets)))
        context.stream.end_pass(discarded);
}

} // namespace tepui::gl
