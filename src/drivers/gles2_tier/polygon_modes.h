#pragma once

#include "drivers/gles2_tier/renderer.h"

// These GPUs only fill polygons, so the host finds each one's face and turns it into lines or points.
namespace tepui::gles2_tier {

struct PrimitiveList {
    hal::Topology topology = hal::Topology::Triangles; // Points, Lines or Triangles
    std::vector<uint32_t> vertices;
    std::vector<uint32_t> provoking; // for each vertex
    float depth_offset = 0;
};

using FetchAttribute = FunctionRef<Color(unsigned location, uint32_t vertex)>;

bool has_unfilled_polygons(const State& state, hal::Topology topology);

// Takes what append_as_list has made of one run of `topology`, and gives its parts to `draw` in their order.
void apply_polygon_modes(const State& state, hal::Topology topology, std::span<const uint32_t> triangles,
                         FetchAttribute fetch, FunctionRef<void(const PrimitiveList&)> draw);

} // namespace tepui::gles2_tier
