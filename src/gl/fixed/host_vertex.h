#pragma once

#include "gl/state/state.h"
#include "util/function_ref.h"

#include <span>

// The current vertex stage in the IR's interpreter, for the raster position, selection, feedback and
// outlines.
namespace tepui::gl {

class Context;

struct HostVertex {
    Vec4 clip;
    std::array<float, kMaxClipPlanes> clip_distances;
    std::array<Vec4, 2> colors; // front, back
    Vec4 secondary_color;
    std::array<Vec4, kMaxTextureCoords> texture_coords;
    float fog;
};

// `fetch` gives an attribute of a vertex. With `only_positions`, only `clip` and the distances are filled in.
std::vector<HostVertex> transform_vertices(Context& context, std::span<const uint32_t> indices,
                                           bool only_positions,
                                           FunctionRef<Vec4(unsigned attribute, uint32_t index)> fetch);

// Whether the back of a polygon has colours of its own.
bool is_two_sided(const Context& context);

// The six planes of the view volume come first, and then the application's.
constexpr unsigned kClipBoundaries = 6 + kMaxClipPlanes;

// Negative if the vertex is outside. Zero for a boundary that is off.
float distance_inside(const State& state, const HostVertex& vertex, unsigned boundary);
bool is_inside(const State& state, const HostVertex& vertex);

// The last component stays the clip coordinates'.
Vec4 window_position(const State& state, const Vec4& clip);

} // namespace tepui::gl
