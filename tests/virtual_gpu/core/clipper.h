#pragma once

#include <array>
#include <vector>

namespace tepui::virtual_gpu {

// Window coordinates times w, in which clipping is linear.
struct ClipVertex {
    std::array<double, 4> position{};
    std::array<double, 3> weights{}; // of the unclipped primitive's vertices
};

struct DepthRange {
    double near = 0;
    double far = 1;
};

// Cuts a line or a convex polygon to what lies before the eye, inside the guard band and the depth range.
std::vector<ClipVertex> clip(std::vector<ClipVertex> vertices, const DepthRange& depths);

} // namespace tepui::virtual_gpu
