#include "gl/state/translate.h"

#include "gl/context/error.h"
#include "gl/state/value.h"

namespace tepui::gl {
namespace {

// The tokens are in the order of the enum.
template <typename Enum>
Enum position(const char* what, GLenum token, std::initializer_list<GLenum> tokens) {
    for (const GLenum& candidate : tokens) {
        if (candidate == token)
            return static_cast<Enum>(&candidate - tokens.begin());
    }
    invalid_enum(what, token);
}

} // namespace

hal::CompareOp compare_op(GLenum function) {
    return static_cast<hal::CompareOp>(in_range("comparison", function, GL_NEVER, GL_ALWAYS) - GL_NEVER);
}

hal::StencilOp stencil_op(GLenum operation) {
    return position<hal::StencilOp>(
        "stencil operation", operation,
        {GL_KEEP, GL_ZERO, GL_REPLACE, GL_INCR, GL_DECR, GL_INVERT, GL_INCR_WRAP, GL_DECR_WRAP});
}

hal::BlendFactor blend_factor(GLenum factor) {
    return position<hal::BlendFactor>(
        "blend factor", factor,
        {GL_ZERO, GL_ONE, GL_SRC_COLOR, GL_ONE_MINUS_SRC_COLOR, GL_DST_COLOR, GL_ONE_MINUS_DST_COLOR,
         GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_DST_ALPHA, GL_ONE_MINUS_DST_ALPHA, GL_CONSTANT_COLOR,
         GL_ONE_MINUS_CONSTANT_COLOR, GL_CONSTANT_ALPHA, GL_ONE_MINUS_CONSTANT_ALPHA, GL_SRC_ALPHA_SATURATE,
         GL_SRC1_COLOR, GL_ONE_MINUS_SRC1_COLOR, GL_SRC1_ALPHA, GL_ONE_MINUS_SRC1_ALPHA});
}

hal::BlendOp blend_op(GLenum equation) {
    return position<hal::BlendOp>("blend equation", equation,
                                  {GL_FUNC_ADD, GL_FUNC_SUBTRACT, GL_FUNC_REVERSE_SUBTRACT, GL_MIN, GL_MAX});
}

unsigned advanced_blend_index(GLenum equation) {
    return position<unsigned>("blend equation", equation,
                              {GL_MULTIPLY, GL_SCREEN, GL_OVERLAY, GL_DARKEN, GL_LIGHTEN, GL_COLORDODGE,
                               GL_COLORBURN, GL_HARDLIGHT, GL_SOFTLIGHT, GL_DIFFERENCE, GL_EXCLUSION,
                               GL_HSL_HUE, GL_HSL_SATURATION, GL_HSL_COLOR, GL_HSL_LUMINOSITY});
}

hal::AdvancedBlend advanced_blend(GLenum equation) {
    if (equation < GL_MULTIPLY || equation > GL_HSL_LUMINOSITY)
        return hal::AdvancedBlend::None;
    const unsigned number =
        equation >= GL_HSL_HUE
            ? static_cast<unsigned>(hal::AdvancedBlend::Hue) + equation - GL_HSL_HUE
            : static_cast<unsigned>(hal::AdvancedBlend::Multiply) + advanced_blend_index(equation);
    return static_cast<hal::AdvancedBlend>(number);
}

hal::PolygonMode polygon_mode(GLenum mode) {
    return position<hal::PolygonMode>("polygon mode", mode, {GL_FILL, GL_LINE, GL_POINT});
}

hal::Wrap wrap_mode(GLenum mode) {
    return position<hal::Wrap>("wrap mode", mode,
                               {GL_REPEAT, GL_MIRRORED_REPEAT, GL_CLAMP_TO_EDGE, GL_CLAMP_TO_BORDER,
                                GL_MIRROR_CLAMP_TO_EDGE, GL_CLAMP, GL_MIRROR_CLAMP_TO_BORDER_EXT,
                                GL_MIRROR_CLAMP_EXT});
}

Swizzle swizzle_channel(GLenum channel) {
    return position<Swizzle>("swizzle", channel, {GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA, GL_ZERO, GL_ONE});
}

} // namespace tepui::gl
