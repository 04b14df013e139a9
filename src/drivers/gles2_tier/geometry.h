#pragma once

#include "drivers/gles2_tier/device.h"
#include "drivers/gles2_tier/recording.h"

namespace tepui::gles2_tier {

// Gives the renderer a draw as one or more that its GPU can do. The host rewrites what the GPU lacks: quads,
// polygons and their modes, a first provoking vertex, wide or restarting indices, too many vertices, and
// awkward attributes.
void draw_geometry(Device& device, const State& state, const DrawRequest& request);

// Appends the primitives of `vertices` to a list of points, lines or triangles, whose topology it returns.
// Each keeps its winding, and has its provoking vertex last.
hal::Topology append_as_list(hal::Topology topology, bool provokes_last, std::span<const uint32_t> vertices,
                             std::vector<uint32_t>& list);

} // namespace tepui::gles2_tier
