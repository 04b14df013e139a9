#pragma once

#include <array>
#include <span>
#include <vector>

namespace tepui::virtual_gpu {

// Window coordinates times w, in which clipping is linear.
struct ClipVertex {
    std::array<double, 4> position{};
    std::array<double, 3> weights{}; // of the unclipped primitive's vertices
};

// How far each of the unclipped primitive's vertices is inside a plane.
using PlaneDistances = std::array<double, 3>;

// Cuts a line or a convex polygon to what lies before the eye, and inside the guard band and the planes.
std::vector<ClipVertex> clip(std::vector<ClipVertex> vertices, std::span<const PlaneDistances> planes);

} // namespace tepui::virtual_gpu
