#pragma once

#include "compiler/ir/shader.h"
#include "tepui/state.h"

namespace tepui::cpu {

constexpr uint32_t kMaxTessellationLevel = 64;

struct TessellationLevels {
    std::array<float, 4> outer{};
    std::array<float, 2> inner{};

    bool operator==(const TessellationLevels&) const = default;
};

// A patch's domain, cut up as both APIs specify. Each point is listed once, and neighbouring patches with
// equal levels cut their edge alike, to the bit.
struct Tessellation {
    std::vector<float> u;
    std::vector<float> v;
    // The points of each line, or of each triangle, counter-clockwise.
    std::vector<uint16_t> corners;
};

// What the tessellator makes for an evaluation shader.
constexpr hal::Topology tessellated_topology(const ir::ShaderInfo& info) {
    if (info.point_mode)
        return hal::Topology::Points;
    return info.input_primitive == ir::Primitive::Isolines ? hal::Topology::Lines : hal::Topology::Triangles;
}

// The result is empty if the levels discard the patch.
void tessellate(ir::Primitive domain, ir::Spacing spacing, const TessellationLevels& levels,
                Tessellation& result);

} // namespace tepui::cpu
