#pragma once

#include "gl/pixel/client_pixels.h"

namespace tepui::gl {

class WindowRectangles;

// Draws the colours after the pixel transfer operations, at the raster position and with the zoom.
void draw_color_pixels(Context& context, WindowRectangles& rectangles, const ClientPixels& pixels);

// Gives feedback for a command at the raster position, and says whether it should draw.
bool should_draw_pixels(Context& context, GLenum feedback_token);

} // namespace tepui::gl
