#pragma once

#include "gl/dispatch/types.h"
#include "tepui/state.h"

// GL's tokens as the driver interface's values. Each throws GL_INVALID_ENUM for a token that it lacks, so the
// same function validates a call and translates for a draw.
namespace tepui::gl {

hal::CompareOp compare_op(GLenum function);
hal::StencilOp stencil_op(GLenum operation);
hal::BlendFactor blend_factor(GLenum factor);
hal::BlendOp blend_op(GLenum equation);
// In the order of KHR_blend_equation_advanced.
unsigned advanced_blend_index(GLenum equation);
// None for an ordinary equation.
hal::AdvancedBlend advanced_blend(GLenum equation);
hal::PolygonMode polygon_mode(GLenum mode);
hal::Wrap wrap_mode(GLenum mode);
Swizzle swizzle_channel(GLenum channel);

} // namespace tepui::gl
