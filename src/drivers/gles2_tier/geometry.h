#pragma once

#include "drivers/gles2_tier/device.h"
#include "drivers/gles2_tier/recording.h"

namespace tepui::gles2_tier {

// Gives the renderer a draw as one or more that its GPU can do. The host rewrites what the GPU lacks: quads,
// polygons and their modes, a first provoking vertex, wide or restarting indices, too many vertices, and
// awkward attributes.
void draw_geometry(Device& device, const State& state, const DrawRequest& request);

} // namespace tepui::gles2_tier
