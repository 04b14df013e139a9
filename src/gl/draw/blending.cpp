#include "gl/draw/prepare.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/state/translate.h"
#include "util/bits.h"

namespace tepui::gl {
namespace {

// An image with no alpha may be stored with a channel for it, which must act as if it held one.
hal::BlendFactor factor_for(GLenum factor, bool has_alpha) {
    switch (has_alpha ? GL_NONE : factor) {
    case GL_DST_ALPHA: return hal::BlendFactor::One;
    case GL_ONE_MINUS_DST_ALPHA:
    case GL_SRC_ALPHA_SATURATE: return hal::BlendFactor::Zero;
    default: return blend_factor(factor);
    }
}

hal::BlendEquation equation_for(const BlendChannels& channels, bool has_alpha) {
    return {blend_op(channels.equation), factor_for(channels.source, has_alpha),
            factor_for(channels.destination, has_alpha)};
}

bool reads_second_color(const BlendFunction& function) {
    for (const GLenum factor :
         {function.rgb.source, function.rgb.destination, function.alpha.source, function.alpha.destination}) {
        if (factor == GL_SRC1_ALPHA || (factor >= GL_SRC1_COLOR && factor <= GL_ONE_MINUS_SRC1_ALPHA))
            return true;
    }
    return false;
}

} // namespace

void check_blending(const Context& context) {
    const ColorBufferState& color = context.state.color;
    for (const unsigned index : SetBits(color.blended & context.draw.colors)) {
        const GLenum equation = color.blend[index].rgb.equation;
        const hal::AdvancedBlend advanced = advanced_blend(equation);
        if (advanced == hal::AdvancedBlend::None && !reads_second_color(color.blend[index]))
            continue;
        for (const GLenum buffer : std::span(context.draw_framebuffer->draw_buffers).subspan(1)) {
            if (buffer != GL_NONE)
                invalid_operation("this blending allows only one draw buffer");
        }
        if (advanced != hal::AdvancedBlend::None &&
            !(context.draw.executable->advanced_blending >> advanced_blend_index(equation) & 1))
            invalid_operation("the fragment shader has no layout qualifier for %s",
                              token_name(equation).c_str());
    }
}

hal::BlendState blend_state(const State& state, const DrawCache& cache) {
    const ColorBufferState& color = state.color;
    hal::BlendState blend{.constant = color.blend_color};
    for (const unsigned index : SetBits(cache.colors))
        blend.attachments[index].write_mask = color.write_masks[index];
    if (state.has(Cap::ColorLogicOp)) {
        blend.logic_op = static_cast<hal::LogicOp>(color.logic_op - GL_CLEAR);
        return blend;
    }
    for (const unsigned index : SetBits(color.blended & cache.colors & ~cache.integer_colors)) {
        hal::AttachmentBlend& attachment = blend.attachments[index];
        attachment.enabled = true;
        attachment.advanced = advanced_blend(color.blend[index].rgb.equation);
        if (attachment.advanced != hal::AdvancedBlend::None)
            continue;
        const bool has_alpha = !(cache.colors_without_alpha >> index & 1);
        attachment.color = equation_for(color.blend[index].rgb, has_alpha);
        attachment.alpha = equation_for(color.blend[index].alpha, has_alpha);
    }
    return blend;
}

} // namespace tepui::gl
