#include "gl/fixed/color_clamp.h"

#include "gl/context/context.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/state/value.h"

#include <algorithm>

namespace tepui::gl {
namespace {

bool has_color_buffer(const Context& context, ChannelType type) {
    const Framebuffer& framebuffer = *context.draw_framebuffer;
    const auto is_of_type = [type](const Attachment& attachment) {
        return attachment.is_attached() && describe(attachment.image().format).color[0].type == type;
    };
    return !framebuffer.is_default() &&
           std::ranges::any_of(std::span(framebuffer.attachments).first(kDepthAttachment), is_of_type);
}

bool is_on(const Context& context, GLenum clamp) {
    return clamp == GL_FIXED_ONLY ? !has_color_buffer(context, ChannelType::Float) : clamp;
}

} // namespace

bool clamps_vertex_colors(const Context& context) {
    return is_on(context, context.state.lighting.clamp_vertex);
}

bool clamps_fragment_colors(const Context& context) {
    return context.profile.has_fixed_functions() && is_on(context, context.state.color.clamp_fragment);
}

bool shader_clamps_fragment_colors(const Context& context) {
    return clamps_fragment_colors(context) &&
           (has_color_buffer(context, ChannelType::Float) || has_color_buffer(context, ChannelType::Snorm));
}

Vec4 as_clamped(const Context& context, const Vec4& color) {
    return color != saturate(color) && clamps_fragment_colors(context) ? saturate(color) : color;
}

void api::ClampColor(Context& context, GLenum target, GLenum clamp) {
    State& state = context.state;
    one_of("clamp", clamp, {GL_TRUE, GL_FALSE, GL_FIXED_ONLY});
    if (target != GL_CLAMP_READ_COLOR && !context.profile.is_core())
        one_of("target", target, {GL_CLAMP_VERTEX_COLOR, GL_CLAMP_FRAGMENT_COLOR});
    else
        one_of("target", target, {GL_CLAMP_READ_COLOR});
    GLenum& value = target == GL_CLAMP_READ_COLOR     ? state.color.clamp_read
                    : target == GL_CLAMP_VERTEX_COLOR ? state.lighting.clamp_vertex
                                                      : state.color.clamp_fragment;
    context.update(value, clamp, {Dirty::FixedFunction, Dirty::BuiltinUniforms, Dirty::Blend});
}

} // namespace tepui::gl
