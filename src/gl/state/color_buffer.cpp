#include "gl/context/context.h"
#include "gl/state/translate.h"
#include "gl/state/value.h"

namespace tepui::gl {
namespace {

// Colours are kept as they are only where there are buffers to hold them.
Vec4 stored_color(const Context& context, const Vec4& color) {
    const Profile& profile = context.profile;
    return profile.is_at_least(30, 32) || profile.has(Ext::ARB_texture_float) ||
                   profile.has(Ext::EXT_color_buffer_half_float)
               ? color
               : saturate(color);
}

// Some of the draw buffers.
struct DrawBuffers {
    unsigned first = 0;
    unsigned count = hal::kMaxColorAttachments;
};

DrawBuffers one_buffer(const Context& context, GLuint index) {
    check_index("the draw buffer", index, context.capabilities.max_color_attachments);
    return {index, 1};
}

void check_factor(const Profile& profile, GLenum factor, bool is_destination) {
    const hal::BlendFactor known = blend_factor(factor);
    const bool has_two_sources = profile.knows(GL_SRC1_COLOR);
    if (known >= hal::BlendFactor::Source1Color ? !has_two_sources : !profile.knows(factor))
        invalid_enum("blend factor", factor);
    if (is_destination && factor == GL_SRC_ALPHA_SATURATE && !has_two_sources && !profile.is_at_least(33, 30))
        invalid_enum("destination factor", factor);
}

void set_factors(Context& context, DrawBuffers buffers, GLenum source_rgb, GLenum destination_rgb,
                 GLenum source_alpha, GLenum destination_alpha) {
    check_factor(context.profile, source_rgb, false);
    check_factor(context.profile, destination_rgb, true);
    check_factor(context.profile, source_alpha, false);
    check_factor(context.profile, destination_alpha, true);
    for (BlendFunction& function :
         std::span(context.state.color.blend).subspan(buffers.first, buffers.count)) {
        context.update(function,
                       {{function.rgb.equation, source_rgb, destination_rgb},
                        {function.alpha.equation, source_alpha, destination_alpha}},
                       Dirty::Blend);
    }
}

void store_equations(Context& context, DrawBuffers buffers, GLenum rgb, GLenum alpha) {
    for (BlendFunction& function :
         std::span(context.state.color.blend).subspan(buffers.first, buffers.count)) {
        context.update(function.rgb.equation, rgb, Dirty::Blend);
        context.update(function.alpha.equation, alpha, Dirty::Blend);
    }
}

void set_equations(Context& context, DrawBuffers buffers, GLenum rgb, GLenum alpha) {
    blend_op(rgb);
    blend_op(alpha);
    store_equations(context, buffers, rgb, alpha);
}

void set_equation(Context& context, DrawBuffers buffers, GLenum equation) {
    if (advanced_blend(equation) == hal::AdvancedBlend::None || !context.profile.knows(equation))
        blend_op(equation);
    store_equations(context, buffers, equation, equation);
}

void set_mask(Context& context, DrawBuffers buffers, bool red, bool green, bool blue, bool alpha) {
    const uint8_t mask = (red ? 1 : 0) | (green ? 2 : 0) | (blue ? 4 : 0) | (alpha ? 8 : 0);
    for (uint8_t& stored : std::span(context.state.color.write_masks).subspan(buffers.first, buffers.count))
        context.update(stored, mask, Dirty::Blend);
}

} // namespace

void api::BlendFuncSeparate(Context& context, GLenum source_rgb, GLenum destination_rgb, GLenum source_alpha,
                            GLenum destination_alpha) {
    set_factors(context, {}, source_rgb, destination_rgb, source_alpha, destination_alpha);
}

void api::BlendFuncSeparatei(Context& context, GLuint index, GLenum source_rgb, GLenum destination_rgb,
                             GLenum source_alpha, GLenum destination_alpha) {
    set_factors(context, one_buffer(context, index), source_rgb, destination_rgb, source_alpha,
                destination_alpha);
}

void api::BlendFunc(Context& context, GLenum source, GLenum destination) {
    BlendFuncSeparate(context, source, destination, source, destination);
}

void api::BlendFunci(Context& context, GLuint index, GLenum source, GLenum destination) {
    BlendFuncSeparatei(context, index, source, destination, source, destination);
}

void api::BlendEquationSeparate(Context& context, GLenum rgb, GLenum alpha) {
    set_equations(context, {}, rgb, alpha);
}

void api::BlendEquationSeparatei(Context& context, GLuint index, GLenum rgb, GLenum alpha) {
    set_equations(context, one_buffer(context, index), rgb, alpha);
}

void api::BlendEquation(Context& context, GLenum equation) {
    set_equation(context, {}, equation);
}

void api::BlendEquationi(Context& context, GLuint index, GLenum equation) {
    set_equation(context, one_buffer(context, index), equation);
}

// A driver's advanced blending is coherent.
void api::BlendBarrier(Context&) {}

// Fetching is always coherent.
void api::FramebufferFetchBarrierEXT(Context&) {}

void api::BlendColor(Context& context, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha) {
    context.update(context.state.color.blend_color, stored_color(context, {red, green, blue, alpha}),
                   Dirty::Blend);
}

void api::LogicOp(Context& context, GLenum operation) {
    context.update(context.state.color.logic_op, in_range("logic operation", operation, GL_CLEAR, GL_SET),
                   Dirty::Blend);
}

void api::ColorMask(Context& context, GLboolean red, GLboolean green, GLboolean blue, GLboolean alpha) {
    set_mask(context, {}, red, green, blue, alpha);
}

void api::ColorMaski(Context& context, GLuint index, GLboolean red, GLboolean green, GLboolean blue,
                     GLboolean alpha) {
    set_mask(context, one_buffer(context, index), red, green, blue, alpha);
}

void api::ClearColor(Context& context, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha) {
    context.state.color.clear_color = stored_color(context, {red, green, blue, alpha});
}

void api::AlphaFunc(Context& context, GLenum function, GLfloat reference) {
    compare_op(function);
    context.update(context.state.color.alpha_function, function, Dirty::FixedFunction);
    context.update(context.state.color.alpha_reference, reference, Dirty::BuiltinUniforms);
}

void api::IndexMask(Context& context, GLuint mask) {
    context.state.color.index_write_mask = mask;
}

void api::ClearIndex(Context& context, GLfloat index) {
    context.state.color.clear_index = index;
}

} // namespace tepui::gl
