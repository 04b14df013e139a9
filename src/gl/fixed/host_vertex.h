#pragma once

#include "gl/state/state.h"

// The fixed functions' vertex stage on the host, for the raster position, selection and feedback.
namespace tepui::gl {

class Context;

using VertexAttributes = std::array<Vec4, kAttributeCount>;

struct HostVertex {
    Vec4 eye;
    Vec4 clip;
    Vec4 color;
    Vec4 texture_coords; // of unit 0
};

HostVertex transform_vertex(const Context& context, const VertexAttributes& attributes);

// The six planes of the view volume come first, and then the application's.
constexpr unsigned kClipBoundaries = 6 + kMaxClipPlanes;
// Negative if the vertex is outside. Zero for a boundary that is off.
float distance_inside(const State& state, const HostVertex& vertex, unsigned boundary);
bool is_inside(const State& state, const HostVertex& vertex);

// The last component stays the clip coordinates'.
Vec4 window_position(const State& state, const Vec4& clip);

} // namespace tepui::gl
