#include "gl/context/context.h"
#include "gl/state/translate.h"
#include "gl/state/value.h"

namespace tepui::gl {
namespace {

// Colours are kept as they are only where there are buffers to hold them.
Vec4 stored_color(const Context& context, const Vec4& color) {
    const Profile& profile = context.profile;
    return profile.has(Ext::ARB_texture_float) || profile.has(Ext::EXT_color_buffer_half_float)
               ? color
               : saturate(color);
}

BlendChannels with_factors(BlendChannels channels, GLenum source, GLenum destination) {
    blend_factor(source);
    if (blend_factor(destination) == hal::BlendFactor::SourceAlphaSaturate)
        invalid_enum("destination factor", destination);
    return {channels.equation, source, destination};
}

} // namespace

void api::BlendFuncSeparate(Context& context, GLenum source_rgb, GLenum destination_rgb, GLenum source_alpha,
                            GLenum destination_alpha) {
    ColorBufferState& state = context.state.color;
    const BlendChannels alpha = with_factors(state.blend_alpha, source_alpha, destination_alpha);
    context.update(state.blend_rgb, with_factors(state.blend_rgb, source_rgb, destination_rgb), Dirty::Blend);
    context.update(state.blend_alpha, alpha, Dirty::Blend);
}

void api::BlendFunc(Context& context, GLenum source, GLenum destination) {
    BlendFuncSeparate(context, source, destination, source, destination);
}

void api::BlendEquationSeparate(Context& context, GLenum rgb, GLenum alpha) {
    blend_op(rgb);
    blend_op(alpha);
    context.update(context.state.color.blend_rgb.equation, rgb, Dirty::Blend);
    context.update(context.state.color.blend_alpha.equation, alpha, Dirty::Blend);
}

void api::BlendEquation(Context& context, GLenum equation) {
    BlendEquationSeparate(context, equation, equation);
}

void api::BlendColor(Context& context, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha) {
    context.update(context.state.color.blend_color, stored_color(context, {red, green, blue, alpha}),
                   Dirty::Blend);
}

void api::LogicOp(Context& context, GLenum operation) {
    context.update(context.state.color.logic_op, in_range("logic operation", operation, GL_CLEAR, GL_SET),
                   Dirty::Blend);
}

void api::ColorMask(Context& context, GLboolean red, GLboolean green, GLboolean blue, GLboolean alpha) {
    const uint8_t mask = (red ? 1 : 0) | (green ? 2 : 0) | (blue ? 4 : 0) | (alpha ? 8 : 0);
    context.update(context.state.color.write_mask, mask, Dirty::Blend);
}

void api::ClearColor(Context& context, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha) {
    context.state.color.clear_color = stored_color(context, {red, green, blue, alpha});
}

void api::AlphaFunc(Context& context, GLenum function, GLfloat reference) {
    compare_op(function);
    context.update(context.state.color.alpha_function, function, Dirty::FixedFunction);
    context.update(context.state.color.alpha_reference, saturate(reference), Dirty::BuiltinUniforms);
}

void api::IndexMask(Context& context, GLuint mask) {
    context.state.color.index_write_mask = mask;
}

void api::ClearIndex(Context& context, GLfloat index) {
    context.state.color.clear_index = index;
}

} // namespace tepui::gl
