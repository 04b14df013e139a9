#pragma once

#include "tepui/state.h"

#include <vector>

namespace tepui::gles2_tier {

// Appends the primitives of `vertices` to a list of points, lines or triangles, whose topology it returns.
// Each keeps its winding, and has its provoking vertex last.
hal::Topology append_as_list(hal::Topology topology, bool provokes_last, std::span<const uint32_t> vertices,
                             std::vector<uint32_t>& list);

} // namespace tepui::gles2_tier
