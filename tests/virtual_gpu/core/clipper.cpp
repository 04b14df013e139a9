#include "virtual_gpu/core/clipper.h"

#include <algorithm>
#include <cmath>

namespace tepui::virtual_gpu {
namespace {

// Keeps the products of fixed-point edge functions inside 64 bits.
constexpr double kGuardBand = 1 << 20;
constexpr double kSmallestW = 1e-20;

struct Plane {
    std::array<double, 4> normal;
    double offset = 0;
    PlaneDistances corners{};

    double distance(const ClipVertex& vertex) const {
        double sum = offset;
        for (unsigned axis = 0; axis < 4; ++axis)
            sum += normal[axis] * vertex.position[axis];
        for (unsigned corner = 0; corner < 3; ++corner)
            sum += corners[corner] * vertex.weights[corner];
        return sum;
    }
};

// Always from the inside, so that neighbours cut their common edge at the same point.
ClipVertex cut(const Plane& plane, const ClipVertex& inside, const ClipVertex& outside) {
    const double t = plane.distance(inside) / (plane.distance(inside) - plane.distance(outside));
    ClipVertex vertex;
    for (unsigned axis = 0; axis < 4; ++axis)
        vertex.position[axis] = std::lerp(inside.position[axis], outside.position[axis], t);
    for (unsigned corner = 0; corner < 3; ++corner)
        vertex.weights[corner] = std::lerp(inside.weights[corner], outside.weights[corner], t);
    return vertex;
}

void clip_to(const Plane& plane, std::vector<ClipVertex>& vertices) {
    const auto is_inside = [&](const ClipVertex& vertex) { return plane.distance(vertex) >= 0; };
    if (std::all_of(vertices.begin(), vertices.end(), is_inside))
        return;
    std::vector<ClipVertex> kept;
    for (size_t index = 0; index < vertices.size(); ++index) {
        const ClipVertex& from = vertices[index];
        const ClipVertex& to = vertices[(index + 1) % vertices.size()];
        const bool from_inside = plane.distance(from) >= 0;
        if (from_inside)
            kept.push_back(from);
        const bool closes_line = vertices.size() == 2 && index == 1;
        if (from_inside != (plane.distance(to) >= 0) && !closes_line)
            kept.push_back(from_inside ? cut(plane, from, to) : cut(plane, to, from));
    }
    vertices = std::move(kept);
}

} // namespace

std::vector<ClipVertex> clip(std::vector<ClipVertex> vertices, std::span<const PlaneDistances> planes) {
    constexpr Plane kFixedPlanes[] = {
        {{1, 0, 0, kGuardBand}},  {{-1, 0, 0, kGuardBand}},    {{0, 1, 0, kGuardBand}},
        {{0, -1, 0, kGuardBand}}, {{0, 0, 0, 1}, -kSmallestW},
    };
    for (const ClipVertex& vertex : vertices) {
        if (!std::all_of(vertex.position.begin(), vertex.position.end(),
                         [](double value) { return std::isfinite(value); }))
            return {};
    }
    for (const PlaneDistances& distances : planes)
        clip_to({.corners = distances}, vertices);
    for (const Plane& plane : kFixedPlanes)
        clip_to(plane, vertices);
    return vertices;
}

} // namespace tepui::virtual_gpu
