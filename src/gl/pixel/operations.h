#pragma once

#include "gl/state/value.h"
#include "tepui/resources.h"

// The scales, biases and maps of glPixelTransfer.
namespace tepui::gl {

class Context;

bool changes_pixels(const Context& context, hal::Aspect aspect);

void transfer_colors(const Context& context, std::span<Vec4> colors);
void transfer_depths(const Context& context, std::span<float> depths);
void transfer_stencil(const Context& context, std::span<uint32_t> indices);
void look_up_colors(const Context& context, std::span<const uint32_t> indices, Vec4* colors);

// For glGet.
std::optional<Value> pixel_transfer_parameter(Context& context, GLenum name);

} // namespace tepui::gl
